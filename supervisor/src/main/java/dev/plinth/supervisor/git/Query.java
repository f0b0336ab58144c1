package dev.plinth.supervisor.git;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.containment.Command;
import dev.plinth.supervisor.containment.Launch;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.containment.Running;
import dev.plinth.supervisor.containment.Stdio;
import dev.plinth.supervisor.containment.Termination;
import dev.plinth.supervisor.host.Background;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks git a question, contained and with no right to write beyond the command's own.
 *
 * @param seesSecrets only for a question that runs no filter, and whose answer no command sees
 */
record Query(Gate gate, Path directory, Map<String, String> environment, boolean seesSecrets) {
  private static final int MAX_OUTPUT_BYTES = 64 << 20;
  private static final int MAX_ERROR_BYTES = 4096;
  private static final List<String> SETTINGS =
      List.of(
          "-c", "core.fsmonitor=",
          "-c", "core.quotePath=false",
          "-c", "diff.autoRefreshIndex=true",
          "-c", "diff.relative=false",
          "-c", "log.showSignature=false");

  private record Reply(boolean succeeded, String output, CompletableFuture<String> errors) {}

  /** What git prints, trimmed. Null if it fails. */
  @Nullable String line(String... arguments) {
    Reply reply = run(Words.concat(SETTINGS, List.of(arguments)));
    return reply.succeeded() ? reply.output().strip() : null;
  }

  /** The pieces of what git prints. Refuses the command if git fails. */
  List<String> list(String separator, List<String> arguments) {
    String output = require(Words.concat(SETTINGS, arguments));
    return Stream.of(output.split(separator, -1)).filter(it -> !it.isEmpty()).toList();
  }

  String require(List<String> arguments) {
    Reply reply = run(arguments);
    if (!reply.succeeded()) {
      throw new Refusal(
          "git.unclear",
          "the git gate could not tell what it would change ("
              + reply.errors().join().strip()
              + ")",
          "Correct that, or ask the person to run it.");
    }
    return reply.output();
  }

  private Reply run(List<String> arguments) {
    try {
      List<Descriptor> in = Descriptor.pipe();
      in.get(1).close();
      List<Descriptor> out = Descriptor.pipe();
      List<Descriptor> err = Descriptor.pipe();
      CompletableFuture<String> errors =
          CompletableFuture.supplyAsync(() -> beginningOf(err.get(0)), Background::run);
      try (InputStream output = out.get(0).input()) {
        Running running = start(arguments, in.get(0), out.get(1), err.get(1));
        byte[] bytes = output.readNBytes(MAX_OUTPUT_BYTES);
        if (bytes.length == MAX_OUTPUT_BYTES) {
          running.killTree();
          return new Reply(false, "", CompletableFuture.completedFuture("too many files"));
        }
        boolean succeeded =
            running.termination().join() instanceof Termination.Exited end && end.code() == 0;
        return new Reply(succeeded, OsText.decode(bytes), errors);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Running start(List<String> arguments, Descriptor in, Descriptor out, Descriptor err) {
    try (in;
        out;
        err) {
      Map<String, String> variables = new HashMap<>(environment);
      variables.putAll(Map.of("LC_ALL", "C", "GIT_OPTIONAL_LOCKS", "0"));
      List<String> argv = Words.concat(List.of(OsText.of(gate.git.program())), arguments);
      Stdio stdio = new Stdio(in.number(), out.number(), err.number(), Stdio.NO_TERMINAL);
      Launch usual = gate.call.launch(new Command(argv, variables, directory, 077, stdio));
      Oversight silent = new Oversight(denial -> {}, usual.oversight().changes(), null, null);
      FileRules files = seesSecrets ? new Lent(usual.files(), List.of()) : usual.files();
      return gate.call.start(
          new Launch(usual.command(), files, usual.network(), usual.caps(), silent));
    }
  }

  private static String beginningOf(Descriptor pipe) {
    try (InputStream stream = pipe.input()) {
      byte[] first = stream.readNBytes(MAX_ERROR_BYTES);
      stream.transferTo(OutputStream.nullOutputStream());
      return OsText.decode(first).lines().findFirst().orElse("");
    } catch (IOException e) {
      return e.toString();
    }
  }
}
