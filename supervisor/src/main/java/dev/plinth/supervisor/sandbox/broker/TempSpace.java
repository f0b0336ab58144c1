package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.profiles.floor.Zone;

/** The places that are a session's own temp. */
public interface TempSpace {
  /** Always the host's. A session may make new names there, and change those. */
  String VAR_TMP = "/var/tmp/";

  /**
   * Whether a path below a temporary folder is the session's to change.
   *
   * @param device that of the file, or of its directory if there is no file yet
   * @param zone what the file rules call the path
   */
  boolean holds(String path, long device, Zone zone);

  /** Something was made or moved to a path that this space holds. */
  default void appeared(String path) {}
}
