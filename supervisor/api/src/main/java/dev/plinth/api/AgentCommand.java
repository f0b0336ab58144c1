package dev.plinth.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.plinth.profiles.OsText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A command to check or run. Immutable: each {@code with} method returns a changed copy. */
public final class AgentCommand {
  private final Map<String, Object> program;
  private final @Nullable Path directory;
  private final @Nullable Duration timeout;
  private final byte[] input;

  private AgentCommand(
      Map<String, Object> program,
      @Nullable Path directory,
      @Nullable Duration timeout,
      byte[] input) {
    this.program = program;
    this.directory = directory;
    this.timeout = timeout;
    this.input = input;
  }

  /**
   * Makes a command for the shell: bash, else sh, and cmd on Windows.
   *
   * @param text the shell text
   * @return a command that starts in the workspace, with empty input
   */
  public static AgentCommand shell(String text) {
    return new AgentCommand(Map.of("command", text), null, null, new byte[0]);
  }

  /**
   * Makes a command that runs with no shell.
   *
   * @param words the program, then its arguments
   * @return a command that starts in the workspace, with empty input
   */
  public static AgentCommand argv(String... words) {
    return new AgentCommand(Map.of("argv", List.of(words)), null, null, new byte[0]);
  }

  /**
   * Sets where it starts, which gives it no further rights.
   *
   * @param folder absolute, or relative to the workspace
   * @return the changed copy
   */
  public AgentCommand withDirectory(Path folder) {
    return new AgentCommand(program, folder, timeout, input);
  }

  /**
   * Ends it, and all that it started, after a time.
   *
   * @param limit no longer than the profile's own
   * @return the changed copy
   */
  public AgentCommand withTimeout(Duration limit) {
    return new AgentCommand(program, directory, limit, input);
  }

  /**
   * Gives it standard input.
   *
   * @param bytes the whole input
   * @return the changed copy
   */
  public AgentCommand withInput(byte[] bytes) {
    return new AgentCommand(program, directory, timeout, bytes.clone());
  }

  ObjectNode subject() {
    ObjectNode params =
        ServerConnection.object().put("cwd", directory == null ? null : OsText.of(directory));
    program.forEach(params::putPOJO);
    return params;
  }

  @Nullable Long timeoutMillis() {
    return timeout == null ? null : timeout.toMillis();
  }

  byte[] input() {
    return input;
  }
}
