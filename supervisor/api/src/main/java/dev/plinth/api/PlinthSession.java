package dev.plinth.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;

/**
 * Commands that share a workspace, limits, answers, temp and loopback. Safe for concurrent use.
 *
 * <p>A refusal is a result. An {@link IOException} means that Plinth failed or was misused, and its
 * message names the cause.
 */
public final class PlinthSession implements AutoCloseable {
  private static final int INPUT_PIECE_BYTES = 1 << 20;

  private final ServerConnection connection;
  private final String id;
  private final boolean contained;

  PlinthSession(ServerConnection connection, JsonNode opened) {
    this.connection = connection;
    id = opened.path("session").asText();
    contained = opened.path("contained").asBoolean();
  }

  /** {@return the id that the command line knows this session by} */
  public String id() {
    return id;
  }

  /** {@return whether this system contains commands; if not, they have the user's own rights} */
  public boolean isContained() {
    return contained;
  }

  /**
   * Decides about a command as if a person were present, and runs nothing.
   *
   * @param command the command, of which only the text and the directory count
   * @return the decision
   * @throws IOException if the session has ended, or the command is malformed
   * @throws InterruptedException if this thread is interrupted
   */
  public CheckResult check(AgentCommand command) throws IOException, InterruptedException {
    JsonNode decision = connection.call("check", command.subject().put("session", id));
    return new CheckResult(
        CheckResult.Ruling.valueOf(decision.path("decision").asText().toUpperCase(Locale.ROOT)),
        decision.path("rule").asText(),
        decision.path("reason").asText());
  }

  /**
   * Runs a command, and keeps the first 16 MiB of each of its streams.
   *
   * @param command what to run
   * @return how it ended and what it printed
   * @throws IOException if the session has ended, or the command is malformed or exceeds a limit
   * @throws InterruptedException if this thread is interrupted, which cancels the command
   */
  public RunOutput run(AgentCommand command) throws IOException, InterruptedException {
    Capture out = new Capture();
    Capture err = new Capture();
    RunResult result = run(command, out, err);
    return new RunOutput(result, out.text(), err.text(), out.isCut() || err.isCut());
  }

  /**
   * Runs a command, and passes on its exact bytes as they come. The streams are written and flushed
   * from a thread that the whole session shares, so they must not call the session.
   *
   * @param command what to run
   * @param out takes its standard output, and is left open
   * @param err takes its standard error, and is left open
   * @return how it ended
   * @throws IOException as {@link #run(AgentCommand)} does, or if a stream throws, which cancels
   *     the command
   * @throws InterruptedException if this thread is interrupted, which cancels the command
   */
  public RunResult run(AgentCommand command, OutputStream out, OutputStream err)
      throws IOException, InterruptedException {
    byte[] input = command.input();
    ObjectNode params =
        command
            .subject()
            .put("session", id)
            .put("timeout_ms", command.timeoutMillis())
            .put("stdin", input.length > 0);
    ServerConnection.Sent run =
        connection.send("run", params, Map.of("stdout", out, "stderr", err));
    try {
      feed(run, input);
      return RunResult.of(run.await());
    } catch (IOException | InterruptedException e) {
      connection.cancel(run);
      throw e;
    }
  }

  /**
   * Puts a plan before the person, in a session that {@linkplain Plinth#planFirst plans first}.
   *
   * @param plan at most 256 KiB of text
   * @return whether it was approved; one that nobody answered waits for {@code plinth plan approve}
   * @throws IOException if the session is not waiting for a plan
   * @throws InterruptedException if this thread is interrupted
   */
  public boolean submitPlan(String plan) throws IOException, InterruptedException {
    return connection
        .call("plan.submit", ServerConnection.object().put("session", id).put("plan", plan))
        .path("state")
        .asText()
        .equals("approved");
  }

  /** Ends the session, and waits until its processes are gone. Closing twice is harmless. */
  @Override
  public void close() {
    connection.close();
  }

  private void feed(ServerConnection.Sent run, byte[] input) throws InterruptedException {
    for (int at = 0; at < input.length; ) {
      int end = at + Math.min(INPUT_PIECE_BYTES, input.length - at);
      String data = Base64.getEncoder().encodeToString(Arrays.copyOfRange(input, at, end));
      try {
        ObjectNode piece =
            ServerConnection.object()
                .put("run", run.id())
                .put("data", data)
                .put("eof", end == input.length);
        connection.send("stdin", piece, Map.of()).awaitUnlessOver(run);
      } catch (IOException e) {
        // A command need not read its input, and its result tells of any other trouble.
        return;
      }
      at = run.reply().isDone() ? input.length : end;
    }
  }

  private static final class Capture extends OutputStream {
    private static final int MAX_BYTES = 16 << 20;

    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private long offered;

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      kept.write(bytes, offset, Math.min(length, MAX_BYTES - kept.size()));
      offered += length;
    }

    String text() {
      return kept.toString(StandardCharsets.UTF_8);
    }

    boolean isCut() {
      return offered > MAX_BYTES;
    }
  }
}
