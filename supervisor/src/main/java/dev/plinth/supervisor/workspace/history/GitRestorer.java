package dev.plinth.supervisor.workspace.history;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Plumbing;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Carries out the steps of a {@link GitRollback}. A failure spoils only its own steps. */
public final class GitRestorer {
  private static final String REASON = "plinth undo";

  private final Map<GitChange, String> failures = new LinkedHashMap<>();

  private interface Attempt {
    void run(Repository repository) throws IOException;
  }

  private GitRestorer() {}

  /** A lock that would make a step fail, if git is at work in one of the repositories. */
  public static Optional<Path> lockAgainst(List<GitChange> steps) {
    return steps.stream()
        .filter(step -> !step.isShared())
        .map(GitChange::place)
        .distinct()
        .flatMap(place -> Stream.ofNullable(GitState.worktreeAt(place)))
        .flatMap(tree -> Stream.of("index.lock", "HEAD.lock").map(tree.gitDirectory()::resolve))
        .filter(Files::exists)
        .findFirst();
  }

  /** Returns the steps that failed, with the reason. */
  public static Map<GitChange, String> apply(List<GitChange> steps) {
    GitRestorer restorer = new GitRestorer();
    Map<String, List<GitChange>> indexes = new LinkedHashMap<>();
    List<GitChange> others = new ArrayList<>();
    for (GitChange step : steps) {
      (step.name().startsWith(GitChange.INDEX)
              ? indexes.computeIfAbsent(step.place(), place -> new ArrayList<>())
              : others)
          .add(step);
    }
    indexes
        .values()
        .forEach(
            entries ->
                restorer.attempt(entries.get(0), repository -> setIndex(repository, entries)));
    // Deletions come before the other refs, since a/b may be in the way of a.
    others.sort(
        Comparator.comparing((GitChange step) -> !step.isHead())
            .thenComparing(step -> !step.after().isEmpty()));
    others.forEach(step -> restorer.attempt(step, repository -> set(repository, step)));
    return restorer.failures;
  }

  private void attempt(GitChange step, Attempt attempt) {
    try {
      Repository repository = GitState.repositoryOf(step);
      if (repository == null) {
        throw new IOException("its repository is gone");
      }
      attempt.run(repository);
    } catch (IOException | PlinthException e) {
      failures.put(step, String.valueOf(e.getMessage()));
    }
  }

  private static void set(Repository repository, GitChange step) throws IOException {
    if (step.isHead()) {
      String wanted = GitState.checkedOut(step.after());
      if (!wanted.startsWith(GitChange.HEADS)) {
        Plumbing.write(repository, "", "update-ref", "--no-deref", "-m", REASON, "HEAD", wanted);
      } else if (!wanted.equals(GitState.checkedOut(step.before()))) {
        Plumbing.write(repository, "", "symbolic-ref", "-m", REASON, "HEAD", wanted);
      }
    } else if (step.name().equals(GitChange.STASH)) {
      setStashes(repository, step);
    } else if (step.name().startsWith(GitChange.FILE)) {
      setFile(repository.gitDirectory(), step);
    } else if (!step.after().equals(Objects.requireNonNullElse(repository.idOf(step.name()), ""))) {
      boolean own = step.isBranch() && OwnershipRecord.in(repository).branch(step.shortName());
      // With the old value, git refuses if someone has moved the ref meanwhile.
      String order =
          step.after().isEmpty()
              ? String.join(" ", "delete", step.name(), step.before())
              : step.before().isEmpty()
                  ? String.join(" ", "create", step.name(), step.after())
                  : String.join(" ", "update", step.name(), step.after(), step.before());
      Plumbing.write(repository, order + "\n", "update-ref", "-m", REASON, "--stdin");
      if (own && !step.after().isEmpty()) {
        OwnershipRecord.update(repository, made -> made.noteBranch(step.shortName()));
      }
    }
  }

  /** The new entries are added before the old ones go, so that a kill loses none. */
  private static void setStashes(Repository repository, GitChange step) {
    List<String> old = new ArrayList<>(step.before().lines().toList());
    List<String> wanted = new ArrayList<>(step.after().lines().toList());
    if (wanted.isEmpty()) {
      Plumbing.write(
          repository, "", "update-ref", "-d", GitChange.STASH, old.get(0).split(" ", 2)[0]);
      return;
    }
    while (!old.isEmpty()
        && !wanted.isEmpty()
        && old.get(old.size() - 1).equals(wanted.get(wanted.size() - 1))) {
      old.remove(old.size() - 1);
      wanted.remove(wanted.size() - 1);
    }
    if (!wanted.isEmpty() && !old.isEmpty() && old.get(0).equals(wanted.get(wanted.size() - 1))) {
      // Git logs no update that leaves the ref where it is.
      dropStash(repository, 0);
      old.remove(0);
    }
    for (int i = wanted.size() - 1; i >= 0; i--) {
      String[] stash = wanted.get(i).split(" ", 2);
      Plumbing.write(
          repository,
          "",
          "update-ref",
          "--create-reflog",
          "-m",
          stash[1].isEmpty() ? REASON : stash[1],
          GitChange.STASH,
          stash[0]);
    }
    old.forEach(stash -> dropStash(repository, wanted.size()));
  }

  private static void dropStash(Repository repository, int position) {
    Plumbing.write(
        repository,
        "",
        "reflog",
        "delete",
        "--updateref",
        "--rewrite",
        GitChange.STASH + "@{" + position + "}");
  }

  private static void setFile(Path data, GitChange step) throws IOException {
    Path file = data.resolve(OsText.path(step.shortName()));
    Path folder = Objects.requireNonNull(file.getParent());
    if (!step.after().isEmpty()) {
      Files.createDirectories(folder);
      Files.write(file, OsText.encode(step.after().substring(1)));
    } else if (Files.deleteIfExists(file) && !folder.equals(data)) {
      try {
        Files.delete(folder);
      } catch (DirectoryNotEmptyException e) {
        // It goes with its last file.
      }
    }
  }

  private static void setIndex(Repository repository, List<GitChange> steps) {
    StringBuilder removals = new StringBuilder();
    StringBuilder additions = new StringBuilder();
    Map<Integer, StringBuilder> flagged = new TreeMap<>();
    for (GitChange step : steps) {
      String path = step.shortName() + "\0";
      if (!step.before().isEmpty()) {
        removals.append("0 ").append(step.before().split(" ", 3)[1]).append('\t').append(path);
      }
      for (String entry : step.after().lines().toList()) {
        int end = entry.lastIndexOf(' ');
        int flags = Integer.parseInt(entry.substring(end + 1));
        if ((flags & GitState.INTENT_TO_ADD) == 0) {
          additions.append(entry, 0, end).append('\t').append(path);
        }
        IntStream.of(GitState.INTENT_TO_ADD, GitState.SKIP_WORKTREE, GitState.ASSUME_UNCHANGED)
            .filter(flag -> (flags & flag) != 0)
            .forEach(
                flag -> flagged.computeIfAbsent(flag, key -> new StringBuilder()).append(path));
      }
    }
    Plumbing.write(
        repository, removals.append(additions).toString(), "update-index", "-z", "--index-info");
    flagged.forEach(
        (flag, paths) -> Plumbing.write(repository, paths.toString(), commandFor(flag)));
    Plumbing.write(
        repository, "", "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh");
  }

  private static String[] commandFor(int flag) {
    return switch (flag) {
      case GitState.SKIP_WORKTREE ->
          new String[] {"update-index", "--skip-worktree", "-z", "--stdin"};
      case GitState.ASSUME_UNCHANGED ->
          new String[] {"update-index", "--assume-unchanged", "-z", "--stdin"};
      default ->
          new String[] {
            "--literal-pathspecs",
            "add",
            "-N",
            "-f",
            "--pathspec-from-file=-",
            "--pathspec-file-nul"
          };
    };
  }
}
