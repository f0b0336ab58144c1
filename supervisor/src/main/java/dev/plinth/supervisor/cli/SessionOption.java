package dev.plinth.supervisor.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --session} option, as a picocli mixin. */
public final class SessionOption {
  @Option(names = "--session", paramLabel = "ID", description = "The session to act in.")
  private @Nullable String session;

  public Optional<String> value() {
    return Optional.ofNullable(session);
  }
}
