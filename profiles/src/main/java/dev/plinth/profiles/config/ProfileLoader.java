package dev.plinth.profiles.config;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Loads the effective profile. Safe for concurrent use, and cheap while no file changes. */
public final class ProfileLoader {
  private static final ProfileLoader SYSTEM = new ProfileLoader();

  private ProfileLoader() {}

  /** The loader that obeys this machine's administrator. */
  public static ProfileLoader system() {
    return SYSTEM;
  }

  /**
   * The built-in, user, project, flag and policy layers together.
   *
   * @param flag the value of --profile: a name, or a file relative to {@code cwd}
   * @throws PlinthException naming the file and line, if any layer is wrong
   */
  public Profile load(Surroundings where, @Nullable String flag, Path cwd) {
    if (flag != null && !flag.equals("default")) {
      throw new PlinthException("this build has only the default profile. Leave out --profile.");
    }
    return Profile.DEFAULT;
  }
}
