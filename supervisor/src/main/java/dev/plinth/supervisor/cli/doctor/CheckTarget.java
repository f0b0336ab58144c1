package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.sandbox.Containment;
import dev.plinth.supervisor.session.Backends;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the checks look at: a home, a workspace, and the profile that would apply there. */
public final class CheckTarget {
  private final Nest nest;
  private final Distribution distribution;

  private final Map<String, String> environment;
  private final Path directory;
  private Profile profile = Profile.DEFAULT;
  private @Nullable String configError;

  /** {@code loader} may throw, which is then a finding. */
  public CheckTarget(
      Nest nest,
      Distribution distribution,
      Map<String, String> environment,
      Path directory,
      Supplier<Profile> loader) {
    this.directory = directory;
    this.environment = environment;
    this.nest = nest;
    this.distribution = distribution;

    try {
      profile = loader.get();
    } catch (PlinthException e) {
      configError = e.getMessage();
    }
  }

  /** The tier that commands would run in, or null if none can be chosen. */
  public @Nullable String tier() {
    try {
      return containment().guarantees().tier();
    } catch (PlinthException e) {
      return null;
    }
  }

  Nest nest() {
    return nest;
  }

  /** Where an agent would be started. */
  Path directory() {
    return directory;
  }

  Distribution distribution() {
    return distribution;
  }

  Map<String, String> environment() {
    return environment;
  }

  /** The built-in default if the config does not load. */
  Profile profile() {
    return profile;
  }

  @Nullable String configError() {
    return configError;
  }

  /** Throws {@link PlinthException} if the tier that the profile forces does not work. */
  Containment containment() {
    return Backends.select(profile, distribution);
  }
}
