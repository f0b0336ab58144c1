package dev.plinth.platform.agents.real;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A model that the test speaks for, in a network namespace that has nothing but loopback. */
public final class MockModel implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_WAIT_SECONDS = 150;

  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
  private final Folder home;
  private final boolean root;
  private final Process server;
  private final int port;

  public MockModel(Folder home) {
    this.home = home;
    root = home.bare("id -u").strip().equals("0");
    List<String> argv = new ArrayList<>(List.of("unshare", "--net"));
    argv.addAll(root ? List.of() : List.of("--map-current-user", "--keep-caps"));
    argv.addAll(
        List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec \"$@\"", "-"));
    List<String> probe = new ArrayList<>(argv);
    probe.add("true");
    assumeTrue(home.exec(probe).status() == 0, "this host gives no network namespace");

    if (!home.has("mock_model.cjs")) {
      home.install("mock_model.cjs");
    }
    argv.addAll(List.of(RealAgent.NODE + "/node", "mock_model.cjs"));
    try {
      server = home.builder(argv).redirectError(Redirect.INHERIT).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    new Thread(() -> server.inputReader(UTF_8).lines().forEach(lines::add)).start();
    port = next(server::isAlive, () -> "the mock model did not start").required("port").asInt();
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** Runs {@code plinth} in the model's namespace, which has a supervisor of its own. */
  public Result plinth(Folder folder, String... arguments) {
    return folder.exec(
        inside(Stream.concat(Stream.of(Folder.PLINTH), Stream.of(arguments)).toList()));
  }

  /** The command that runs this one in the model's namespace. */
  public List<String> inside(List<String> argv) {
    List<String> all = new ArrayList<>(List.of("nsenter", "--net", "--target=" + server.pid()));
    all.addAll(root ? List.of() : List.of("--user", "--preserve-credentials"));
    all.add("--");
    all.addAll(argv);
    return all;
  }

  /**
   * Waits for the agent's next request: the {@code result} of its last tool, and its {@code key}.
   */
  public JsonNode next(BooleanSupplier mayCome, Supplier<String> otherwise) {
    try {
      for (int i = 0; i < MAX_WAIT_SECONDS && mayCome.getAsBoolean(); i++) {
        String line = lines.poll(1, TimeUnit.SECONDS);
        if (line != null) {
          return JSON.readTree(line);
        }
      }
      throw new AssertionError(otherwise.get());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Answers the open request with a tool call. */
  public void reply(ToolUse use) {
    send(JSON.valueToTree(use));
  }

  /** Answers the open request with text, which ends the agent's turn. */
  public void reply(String text) {
    send(JSON.createObjectNode().put("text", text));
  }

  private void send(JsonNode reply) {
    try {
      server.getOutputStream().write((reply + "\n").getBytes(UTF_8));
      server.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    plinth(home, "stop");
    server.toHandle().destroy();
  }
}
