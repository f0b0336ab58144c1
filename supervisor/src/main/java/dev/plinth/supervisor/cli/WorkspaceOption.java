package dev.plinth.supervisor.cli;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --workspace} option, as a picocli mixin. */
public final class WorkspaceOption {
  @Option(
      names = "--workspace",
      paramLabel = "DIR",
      description =
          "The folder that commands may change. Default: the enclosing repository, else the current folder.")
  private @Nullable Path workspace;

  /** Absolute, with links unresolved. */
  public Optional<Path> value() {
    return Optional.ofNullable(workspace);
  }
}
