package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file rules of gated git: the call's own, and git's data in one repository. They hold the plan
 * to its word, so a branch that was not put to the table cannot move, whatever happens meanwhile.
 */
final class GitData extends ExtraWriteRules {
  private final Path common;
  private final GitPlan plan;
  private final Set<Path> revealed;
  private final TrackedSettings settings;

  /** The revealed files may hold tokens, and commands read a copy without them, or nothing. */
  GitData(
      FileRules usual,
      Repository repository,
      GitPlan plan,
      Set<Path> revealed,
      TrackedSettings settings) {
    super(
        usual,
        Stream.concat(
                Stream.of(repository.commonDirectory(), repository.gitDirectory()),
                plan.trees.stream().map(tree -> tree.resolve(".git")))
            .distinct()
            .toList());
    this.common = repository.commonDirectory();
    this.plan = plan;
    this.revealed = revealed;
    this.settings = settings;
  }

  /** A command could swap a directory for a link into git's data while git writes below it. */
  @Override
  public boolean writesThroughLinks() {
    return false;
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    if (!covers(path)) {
      Denial denial = usual.judgeWrite(path, act);
      return denial == null || settings.allow(path, act) ? null : denial;
    }
    Path file = OsText.path(path);
    Path directory = gitDirectoryOf(file);
    if (plan.fresh || directory == null || isAllowed(directory, file, act)) {
      return null;
    }
    return new Denial(
        Denial.Kind.GIT,
        path,
        "floor.vcs",
        "the git gate did not approve this change to the repository",
        GitDenied.BY_HAND);
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    return reveals(path) ? null : super.judgeRead(path);
  }

  @Override
  boolean reveals(String path) {
    return revealed.contains(OsText.path(path));
  }

  @Override
  List<Path> closedInside() {
    if (plan.fresh) {
      return List.of();
    }
    return plan.setsConfig()
        ? List.of(common.resolve("hooks"))
        : List.of(common.resolve("hooks"), common.resolve("config"));
  }

  private boolean isAllowed(Path directory, Path file, Act act) {
    String name = OsText.of(directory.relativize(file));
    boolean own = directory.equals(common);
    if (!own && !plan.arguments.subcommand().equals("submodule")) {
      return false;
    }
    if (name.equals("config") || name.equals("config.worktree")) {
      if (act == Act.MODIFY) {
        // A new or renewed repository learns whether modes work by changing this file's.
        return Set.of("init", "submodule").contains(plan.arguments.subcommand());
      }
      // A sync takes its URLs from .gitmodules, which commands can write.
      boolean keepsRemotes =
          plan.arguments.name().equals("submodule.sync")
              && !OwnershipRecord.in(new Repository(directory, directory, directory)).repository();
      return plan.setsConfig()
          && act == Act.REPLACE
          && ConfigWrites.isVetted(file, draftOf(file), keepsRemotes);
    }
    if (name.startsWith(HistoryPlanner.HEADS) && !name.endsWith(".lock")) {
      return act == Act.MAKE_DIRECTORY
          || Files.isDirectory(file)
          || plan.arguments.name().equals("receive-pack")
          || (own
              ? isPlanned(name.substring(HistoryPlanner.HEADS.length()), file, act)
              : !Files.exists(file))
          // Git clears the way for a ref by removing a directory that may not be there.
          || (act == Act.REMOVE && !Files.exists(file));
    }
    return !name.matches(
        "hooks(/.*)?|commondir|objects/info/(http-)?alternates|" + OwnershipRecord.FILE + ".*");
  }

  private boolean isPlanned(String branch, Path ref, Act act) {
    String destination = plan.destinations.get(branch);
    if (destination == null || act != Act.REPLACE) {
      return plan.branches.contains(branch);
    }
    try {
      return Files.readString(draftOf(ref)).strip().equals(destination);
    } catch (IOException e) {
      return false;
    }
  }

  private static Path draftOf(Path file) {
    return OsText.path(OsText.of(file) + ".lock");
  }

  /**
   * The repository or submodule whose data this is. Null for a working tree's {@code .git} file.
   */
  private @Nullable Path gitDirectoryOf(Path file) {
    if (file.startsWith(common) && !file.startsWith(common.resolve("modules"))) {
      return common;
    }
    for (Path at = file.getParent(); at != null && covers(OsText.of(at)); at = at.getParent()) {
      if (at.equals(common)
          || (Files.exists(at.resolve("HEAD")) && Files.isDirectory(at.resolve("objects")))) {
        return at;
      }
    }
    return null;
  }
}
