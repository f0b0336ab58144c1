package dev.plinth.supervisor.session;

import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import java.nio.file.Path;

/**
 * What is fixed when a session starts.
 *
 * @param lasting whether later calls can join it
 */
record SessionInfo(String id, Surroundings where, Profile profile, boolean lasting) {
  Path workspace() {
    return where.workspace();
  }
}
