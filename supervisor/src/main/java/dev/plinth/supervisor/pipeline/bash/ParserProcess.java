package dev.plinth.supervisor.pipeline.bash;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.plinth.profiles.Forks;
import dev.plinth.supervisor.base.Distribution;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The native parser in a process of its own, whose crash costs one refusal. See parser.c. */
final class ParserProcess {
  private static final int TIMED_OUT = 0;
  private static final int FAULTY = 2;

  /** Longer than a usual parse. After it, a caller starts a parser of its own. */
  private static final long MAX_WAIT_MILLIS = 20;

  private static final List<String> COMMAND = command();
  private static final BlockingQueue<ParserProcess> IDLE = new ArrayBlockingQueue<>(1);
  private static volatile boolean unusable = COMMAND.isEmpty();
  private static volatile boolean hasRun;

  private final Process process;
  private final DataInputStream replies;
  private final DataOutputStream requests;

  private ParserProcess() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(COMMAND).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    process = Forks.start(builder::start);
    replies = new DataInputStream(process.getInputStream());
    requests = new DataOutputStream(process.getOutputStream());
  }

  /** Empty where the program does not exist or cannot run. It has then seen nothing of the text. */
  static Optional<NativeParse> parse(String source) {
    if (unusable) {
      return Optional.empty();
    }
    ParserProcess parser = null;
    try {
      parser = idle();
      if (parser == null) {
        parser = new ParserProcess();
        if (parser.replies.read() < 0 && !hasRun) {
          // It is linked dynamically, and may have been built for another libc.
          LoggerFactory.getLogger(ParserProcess.class).warn("{} does not start", COMMAND.get(0));
          unusable = true;
          return Optional.empty();
        }
        hasRun = true;
      }
      NativeParse parse = parser.exchange(source);
      if (IDLE.offer(parser)) {
        parser = null;
      }
      return Optional.of(parse);
    } catch (IOException e) {
      LoggerFactory.getLogger(ParserProcess.class).warn("the bash parser failed", e);
      throw new TooComplexException("the bash parser failed on it");
    } finally {
      if (parser != null) {
        parser.process.destroyForcibly();
      }
    }
  }

  private static @Nullable ParserProcess idle() {
    ParserProcess parser;
    try {
      parser = IDLE.poll(hasRun ? MAX_WAIT_MILLIS : 0, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
    return parser != null && parser.process.isAlive() ? parser : null;
  }

  private NativeParse exchange(String source) throws IOException {
    requests.writeInt(source.length());
    requests.write(source.getBytes(US_ASCII));
    requests.flush();
    int outcome = replies.readByte();
    if (outcome == TIMED_OUT) {
      throw NativeParse.timedOut();
    }
    NativeParse parse = new NativeParse(outcome == FAULTY, new ArrayList<>());
    for (int depth; (depth = replies.readInt()) >= 0; ) {
      parse.add(
          new NativeParse.Piece(
              depth, replies.readUTF(), replies.readUTF(), replies.readInt(), replies.readInt()));
    }
    return parse;
  }

  /** Empty if the parser runs in this process. */
  private static List<String> command() {
    if (System.getProperty("plinth.distribution") == null) {
      return List.of();
    }
    Distribution distribution = Distribution.current();
    Path program = distribution.program("parser");
    String processor = System.getProperty("os.arch").equals("aarch64") ? "aarch64" : "x86_64";
    Path stem =
        distribution.root().resolve("lib/native/lib/" + processor + "-linux-gnu-tree-sitter");
    return Files.exists(program)
        ? List.of(
            program.toString(),
            stem + ".so",
            stem + "-bash.so",
            Long.toString(NativeParse.MAX_MICROS))
        : List.of();
  }
}
