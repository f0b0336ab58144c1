package dev.plinth.supervisor.sandbox;

import java.nio.file.Path;
import java.util.List;

/**
 * Where a session works.
 *
 * @param visible further host paths that must stay visible even if they lie in the host's temp
 * @param scratch a directory for this session alone, which commands can read and not change. It
 *     need not exist, and the backend removes it when the session ends.
 * @param hostTemp whether /tmp is to be the host's, where the backend can keep commands to the
 *     names that they made there
 */
public record SandboxPaths(
    Path home, Path workspace, List<Path> visible, Path scratch, boolean hostTemp) {
  public SandboxPaths(Path home, Path workspace, List<Path> visible, Path scratch) {
    this(home, workspace, visible, scratch, false);
  }
}
