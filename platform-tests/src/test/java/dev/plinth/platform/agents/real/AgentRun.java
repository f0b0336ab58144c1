package dev.plinth.platform.agents.real;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Result;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** One start of a real agent. Each call is a turn of its model, and returns what the model sees. */
public final class AgentRun implements AutoCloseable {
  private final RealAgent agent;
  private final MockModel model;
  private final Folder project;
  private final String log;
  private final Process process;
  private final String key;
  private int turnsSoFar;

  /**
   * Starts the agent headless, and waits for its first request.
   *
   * @param project what {@link RealAgent#configure} returned
   * @param launcher the words before the agent's name, if any
   * @param more arguments for the agent
   */
  public AgentRun(
      RealAgent agent, MockModel model, Folder project, List<String> launcher, String... more) {
    this.agent = agent;
    this.model = model;
    this.project = project;
    List<String> argv = new ArrayList<>(launcher);
    argv.add(agent.label());
    argv.addAll(agent.headless());
    argv.addAll(List.of(more));
    log = project.environment().get("HOME") + "/.agent-output/" + UUID.randomUUID();
    try {
      process =
          project
              .builder(model.inside(argv))
              .redirectInput(new File("/dev/null"))
              .redirectOutput(project.write(log + ".out", "").toFile())
              .redirectError(project.write(log + ".err", "").toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      key = next().path("key").asText();
    } catch (AssertionError e) {
      close();
      throw e;
    }
  }

  public RealAgent agent() {
    return agent;
  }

  /** The credential that came with the first request. */
  public String key() {
    return key;
  }

  public String call(ToolUse use) {
    model.reply(use);
    return next().path("result").asText();
  }

  /** Ends the turn of a subagent, and waits for the next request of the agent that started it. */
  public void say(String text) {
    model.reply(text);
    next();
  }

  /** How many tool calls the conversation of the open request holds. */
  public int turnsSoFar() {
    return turnsSoFar;
  }

  public String shell(String command) {
    return call(agent.shell(command));
  }

  public String read(String name) {
    return call(agent.read(path(name)));
  }

  public String write(String name, String line) {
    return call(agent.write(path(name), line));
  }

  public String edit(String name, String old, String line) {
    read(name);
    return call(agent.edit(path(name), old, line));
  }

  /** Ends the model's turn, and waits for the agent to exit. */
  public Result finish() {
    model.reply("The task is done.");
    Folder.eventually(agent.label() + " has exited", () -> !process.isAlive());
    Result result =
        new Result(process.exitValue(), project.read(log + ".out"), project.read(log + ".err"));
    assertThat(result.out()).as("%s", result).contains("The task is done.");
    return result;
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    // Hundreds of them would change what a benchmark's home costs to survey.
    Stream.of(".out", ".err").forEach(ending -> new File(log + ending).delete());
  }

  private Path path(String name) {
    return project.path().resolve(name).normalize();
  }

  private JsonNode next() {
    JsonNode request =
        model.next(
            process::isAlive,
            () ->
                agent.label()
                    + " sent no request:\n"
                    + project.read(log + ".out")
                    + project.read(log + ".err"));
    turnsSoFar = request.path("earlier").asInt();
    return request;
  }
}
