package dev.plinth.supervisor.features.git.context;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.TrustedProgram;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.Termination;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks git a question, contained and with no right to write beyond the command's own.
 *
 * @param seesSecrets only for a question that runs no filter, and whose answer no command sees
 */
public record GitQuery(
    GitCall call, Path directory, Map<String, String> environment, boolean seesSecrets) {
  private static final int MAX_OUTPUT_BYTES = 64 << 20;
  private static final int MAX_ERROR_BYTES = 4096;
  private static final List<String> SETTINGS =
      List.of(
          "-c", "core.fsmonitor=",
          "-c", "core.quotePath=false",
          "-c", "diff.autoRefreshIndex=true",
          "-c", "diff.relative=false",
          "-c", "log.showSignature=false");

  /** Git dies on a revision such as @{upstream} that names nothing, where it otherwise exits 1. */
  private static final Pattern NO_SUCH_REVISION =
      Pattern.compile(
          "|fatal: (no upstream|no such branch|HEAD does not point|upstream branch|log for"
              + "|.* is not a valid branch name|.*push).*");

  private static final int DIED = 128;
  private static final int UNFINISHED = -1;

  /** The call's endpoint, without the shim in git's place. */
  private record Uncovered(LaunchCallbacks.GateEndpoint endpoint)
      implements LaunchCallbacks.GateEndpoint {
    @Override
    public void accept(int descriptor) {
      endpoint.accept(descriptor);
    }
  }

  private record Reply(int status, String output, CompletableFuture<String> errors) {}

  /** What git prints, trimmed. Null if git says that there is none. Refuses if git fails. */
  public @Nullable String line(String... arguments) {
    Reply reply = run(Lists.concat(SETTINGS, List.of(arguments)));
    boolean none =
        reply.status() == 1
            || (reply.status() == DIED
                && Stream.of(arguments).anyMatch(word -> word.contains("@{"))
                && NO_SUCH_REVISION.matcher(reply.errors().join()).matches());
    return none ? null : outputOf(reply).strip();
  }

  /** The pieces of what git prints. Refuses the command if git fails. */
  public List<String> list(String separator, List<String> arguments) {
    String output = require(Lists.concat(SETTINGS, arguments));
    return Stream.of(output.split(separator, -1)).filter(it -> !it.isEmpty()).toList();
  }

  public String require(List<String> arguments) {
    return outputOf(run(arguments));
  }

  private static String outputOf(Reply reply) {
    if (reply.status() != 0) {
      String cause = reply.errors().join().strip();
      throw GitDenied.unclear(cause.isEmpty() ? "git ended without an answer" : cause);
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
          return new Reply(UNFINISHED, "", CompletableFuture.completedFuture("too many files"));
        }
        int status =
            running.termination().join() instanceof Termination.Exited end
                ? end.code()
                : UNFINISHED;
        return new Reply(status, OsText.decode(bytes), errors);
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
      List<String> argv = Lists.concat(List.of(OsText.of(call.git().program())), arguments);
      Stdio stdio = new Stdio(in.number(), out.number(), err.number(), Stdio.NO_TERMINAL);
      Launch usual = call.launcher().launch(new Command(argv, variables, directory, 077, stdio));
      // A filter such as git-lfs needs the endpoint.
      LaunchCallbacks.GateEndpoint endpoint = seesSecrets ? null : usual.callbacks().gate();
      LaunchCallbacks silent =
          new LaunchCallbacks(
              denial -> {},
              usual.callbacks().changes(),
              null,
              endpoint == null ? null : new Uncovered(endpoint));
      var files = seesSecrets ? usual.files().with(new TrustedProgram(List.of())) : usual.files();
      return call.launcher().start(usual.withFiles(files).withCallbacks(silent));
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
