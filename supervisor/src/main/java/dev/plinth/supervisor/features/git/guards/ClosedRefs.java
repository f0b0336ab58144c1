package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * For a subcommand that moves no ref, but writes to paths that a command names. A file renamed over
 * a ref would pass no hook.
 */
public record ClosedRefs(Path common) implements ChangeWatcher {
  private static final Pattern SUBCOMMANDS =
      Pattern.compile("add|stage|mv|rm|clean|apply|read-tree|checkout-index|update-index");
  private static final Pattern REFS =
      Pattern.compile("(?is)(worktrees/[^/]+/)?(refs|logs|reftable|packed-refs|HEAD)(/.*)?");

  public static boolean suits(GitArguments arguments) {
    return SUBCOMMANDS.matcher(arguments.name()).matches();
  }

  @Override
  public Review review(FileChange change) {
    return isRef(change.path()) || isRef(change.source())
        ? new Review.Refuse(
            new Denial(
                Denial.Kind.GIT,
                change.path(),
                "floor.vcs",
                "this git command has no reason to change a ref",
                GitDenied.BY_HAND))
        : Review.PROCEED;
  }

  private boolean isRef(@Nullable String path) {
    return path != null && REFS.matcher(OsText.of(common.relativize(OsText.path(path)))).matches();
  }
}
