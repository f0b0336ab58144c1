package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import java.nio.file.Path;
import java.util.List;

/**
 * What the git gate opens for one process that it starts, or {@code plinth agent} for the agent.
 * There are four kinds and no others, and {@link Floor#judgeWrite} keeps hooks and config closed
 * whatever places they name.
 */
public sealed interface GateException
    permits AgentState, GitDataWrites, HelperWrites, TrustedProgram {
  /** The resolved trees and files that it concerns. They can be read, and are not the project's. */
  List<Path> places();

  /** Whether it allows this change to a file that it {@link #covers}. */
  boolean opens(Path file, Act act);

  default boolean covers(String path) {
    return !places().isEmpty() && places().stream().anyMatch(OsText.path(path)::startsWith);
  }

  /** Whether a file that holds a token is read as it is. */
  default boolean reveals(String path) {
    return false;
  }
}
