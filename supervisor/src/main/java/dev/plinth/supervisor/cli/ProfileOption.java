package dev.plinth.supervisor.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --profile} option, as a picocli mixin. */
public final class ProfileOption {
  @Option(
      names = "--profile",
      paramLabel = "NAME|FILE",
      description = "A built-in profile, one in ~/.plinth/profiles, or a TOML file.")
  private @Nullable String profile;

  /** As typed; a file is relative to the invocation's directory. */
  public Optional<String> value() {
    return Optional.ofNullable(profile);
  }
}
