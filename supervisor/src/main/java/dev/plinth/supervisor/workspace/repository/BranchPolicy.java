package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.paths.Glob;

/** What the person's {@code [git]} table allows on a branch, given its short name. */
public record BranchPolicy(Profile profile) {
  public boolean commits(String branch) {
    return matches(Key.GIT_COMMIT, branch);
  }

  public boolean pushes(String branch) {
    return matches(Key.GIT_PUSH, branch);
  }

  /** The caller must leave out the default branch. */
  public boolean rewrites(String branch) {
    return matches(Key.GIT_REWRITE, branch);
  }

  public boolean rewritesAny() {
    return !profile.texts(Key.GIT_REWRITE).isEmpty();
  }

  private boolean matches(Key key, String branch) {
    return profile.texts(key).stream().anyMatch(pattern -> Glob.matches(pattern, branch));
  }
}
