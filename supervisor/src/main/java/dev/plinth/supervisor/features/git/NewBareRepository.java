package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Act;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.plan.GitPlan;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.features.git.run.GatedGit;
import dev.plinth.supervisor.features.git.run.GitGate;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes a bare repository in the workspace. The floor closes the config and hooks of one only once
 * it is whole, so git makes it under the name {@code .git}, and it is then moved into place.
 */
record NewBareRepository(GitGate gate, ShimRequest request, GitLine line, Path root) {
  /** Such a name could complete a repository that a command has built around it. */
  private static final Pattern PART = Pattern.compile("(?i)HEAD|commondir|objects|refs");

  int make(GitArguments given, String name) throws IOException {
    if (!gate.call.hasBroker()) {
      throw refusal("without the broker, the floor cannot close a new bare repository's config");
    }
    if (!TrackedSettings.isEmpty(root)) {
      throw refusal(name + " exists and is not an empty folder");
    }
    if (!TrackedSettings.holdsNoAgent(gate.call.admitted(), root)
        || TrackedSettings.isProjectsPlace(root)
        || !gate.call.paths().isWritable(root)
        || PART.matcher(OsText.of(root.getFileName())).matches()) {
      throw refusal("the folder " + name + " cannot become a repository");
    }
    Path draft = root.resolveSibling(".plinth-bare-" + UUID.randomUUID());
    Path data = draft.resolve(".git");
    Runnable release = gate.shared.pins().hold(root);
    try {
      Runnable releaseDraft = gate.shared.pins().hold(data);
      try {
        int status = runGit(given, draft, data);
        if (status == 0) {
          moveIntoPlace(data);
        }
        return status;
      } finally {
        FileTrees.remove(data);
        if (TrackedSettings.isEmpty(draft)) {
          Files.deleteIfExists(draft);
        }
        releaseDraft.run();
      }
    } finally {
      release.run();
    }
  }

  private int runGit(GitArguments given, Path draft, Path data) throws IOException {
    boolean cloning = given.name().equals("clone");
    GitArguments arguments = given.withOperand(cloning ? 1 : 0, OsText.of(data));
    // Git would name the draft in its message.
    arguments = arguments.without("--recurse-submodules").with("--quiet");
    GitPlan plan = new GitPlan(cloning ? arguments.with("--no-local") : arguments);
    plan.trees.add(draft);
    plan.fresh = true;

    Repository repository = new Repository(draft, data, data, gate.call.git().program());
    return new GatedGit(gate, gate.unboundInvocation(request, line, repository, null), plan, false)
        .run();
  }

  /** Its files count as the command's own, so that undo takes them back and rm need not ask. */
  private void moveIntoPlace(Path data) throws IOException {
    List<FileChange> changes;
    try (Stream<Path> entries = Files.walk(data)) {
      changes =
          entries
              .filter(entry -> !entry.equals(data) || !Files.exists(root))
              .map(
                  entry ->
                      new FileChange(
                          FileChange.Kind.CREATE,
                          OsText.of(root.resolve(data.relativize(entry))),
                          null,
                          Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)))
              .toList();
    }
    for (FileChange change : changes) {
      Denial denial =
          gate.call
              .admitted()
              .files()
              .judgeWrite(change.path(), change.directory() ? Act.MAKE_DIRECTORY : Act.CREATE);
      if (denial != null) {
        throw new GitDenied(
            denial.rule(),
            "it would make " + change.path() + ", and " + denial.reason(),
            denial.remedy());
      }
    }
    ChangeWatcher watcher = gate.keeping.apply(true);
    changes.forEach(watcher::before);
    // This replaces an empty folder, and fails on any other.
    Files.move(data, root, StandardCopyOption.ATOMIC_MOVE);
    changes.forEach(watcher::after);
  }

  private static GitDenied refusal(String reason) {
    return new GitDenied(
        "git.place", reason, "Use a new folder, or make the repository under $TMPDIR.");
  }
}
