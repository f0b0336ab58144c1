package dev.plinth.supervisor.session;

import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import java.nio.file.Path;
import java.util.List;

/** What is fixed when a session starts, and its profile, which only the person can widen. */
final class SessionInfo {
  final RefusedRequests refused = new RefusedRequests(this);

  private final String id;
  private final Surroundings where;
  private final boolean lasting;
  private volatile Profile profile;

  SessionInfo(String id, Surroundings where, Profile profile, boolean lasting) {
    this.id = id;
    this.where = where;
    this.profile = profile;
    this.lasting = lasting;
  }

  String id() {
    return id;
  }

  Surroundings where() {
    return where;
  }

  Path workspace() {
    return where.workspace();
  }

  Profile profile() {
    return profile;
  }

  /** Whether later calls can join it. */
  boolean lasting() {
    return lasting;
  }

  synchronized void widen(List<Setting> entries) {
    profile = profile.plus(entries);
  }
}
