package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.HookRun;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out which files a command would change, and what that means. Names are from the root. */
record WorkTree(GitInvocation invocation, GitPlan plan) {
  private static final int MAX_ASSESSED = 10;
  private static final List<String> NAMES =
      List.of("-z", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules=all");

  /** The files that differ between two commits. Null stands for a branch with no commit yet. */
  List<String> differing(@Nullable String from, String to) {
    if (from == null) {
      return names(List.of("ls-tree", "-rz", "--name-only", "--full-tree", to));
    }
    return from.equals(to) ? List.of() : diff(List.of(from, to), List.of());
  }

  /** The files that any of the commits changes. A revision may be a range. */
  List<String> touchedBy(List<String> revisions) {
    List<String> log =
        Lists.concat(List.of("log", "--no-walk", "--root", "-m", "--format="), NAMES);
    return names(Lists.concat(Lists.concat(log, revisions), List.of("--")));
  }

  /** The files that differ from HEAD, staged or not. */
  Set<String> dirty(List<String> pathspecs, String... options) {
    List<String> status =
        Lists.concat(
            List.of(
                "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "-uno"),
            List.of(options));
    return names(withPaths(status, pathspecs)).stream()
        .map(entry -> entry.substring("XY ".length()))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** The files whose staged content differs from HEAD, or is in conflict. */
  List<String> staged() {
    return diff(List.of("--cached"), List.of());
  }

  List<String> tracked(List<String> pathspecs) {
    return names(withPaths(List.of("ls-files", "-z", "--full-name"), pathspecs));
  }

  /** Overwrites files from a tree, or from the index if that is null. Returns their names. */
  List<String> overwrite(@Nullable String source, List<String> pathspecs) {
    List<String> from = source == null ? List.of() : List.of("--end-of-options", source);
    List<String> changed = diff(from, pathspecs);
    if (source != null && pathspecs.isEmpty()) {
      changeTo(source, changed);
    } else {
      change(changed);
    }
    if (!changed.isEmpty()) {
      Set<String> uncommitted = dirty(pathspecs);
      // What the source has and the index lacks may be lying there untracked.
      if (source != null) {
        uncommitted.addAll(diff(Lists.concat(List.of("--diff-filter=D"), from), pathspecs));
      }
      List<String> lost = changed.stream().filter(uncommitted::contains).toList();
      if (source != null || !isSetAside(lost)) {
        discard(lost);
      }
    }
    return changed;
  }

  /** The command picks these files to change, which is an edit and not a move to another commit. */
  void edit(Collection<String> names) {
    for (String name : names) {
      Path file = fileOf(name);
      FileRules files = invocation.call().admitted().files();
      String path = OsText.of(file);
      if (files.isRootInstructionFile(path) || !files.rootInstructionFilesIn(path).isEmpty()) {
        String what = "change " + name + ", which agents take instructions from";
        plan.needs.add(
            new GitApproval.Need(
                GitAction.CHANGE_INSTRUCTIONS, what, OsText.of(file.getFileName())));
      }
    }
  }

  private boolean isSetAside(List<String> names) {
    HookRun hook = invocation.hook();
    return hook != null
        && !hook.hasBackup()
        && invocation.call().hasBroker()
        && hook.setAside().keep(names.stream().map(this::fileOf).toList());
  }

  /**
   * As {@link #change}, for files that become what a commit has. Returns whether any of them is a
   * protected file that may come from there.
   */
  boolean changeTo(String commit, Collection<String> names) {
    Map<String, Denial> blocked = blockedAmong(names);
    UpstreamFiles upstream = new UpstreamFiles(invocation, plan);
    boolean any =
        blocked
            .entrySet()
            .removeIf(it -> upstream.admit(fileOf(it.getKey()), it.getValue(), commit));
    refuse(blocked);
    return any;
  }

  /** Refuses the command if it would change a file that commands may not. */
  void change(Collection<String> names) {
    refuse(blockedAmong(names));
  }

  Map<String, Denial> blockedAmong(Collection<String> names) {
    FileRules files = invocation.call().admitted().files();
    Map<String, Denial> blocked = new TreeMap<>();
    for (String name : names) {
      Path file = fileOf(name);
      Act act = Files.exists(file, LinkOption.NOFOLLOW_LINKS) ? Act.REMOVE : Act.CREATE;
      Denial denial = files.judgeWrite(OsText.of(file), act);
      if (denial != null
          && !(plan.ownTree
              && files.isNestedSetting(OsText.of(file), invocation.repository().root()))) {
        blocked.put(name, denial);
      }
    }
    return blocked;
  }

  private void refuse(Map<String, Denial> blocked) {
    if (!blocked.isEmpty()) {
      throw new GitDenied(
          blocked.values().iterator().next().rule(),
          "it would change protected files (" + Lists.summary(blocked.keySet()) + ")",
          "Nothing was changed. Git may bring them only as the remote's default branch has them."
              + " The person can run: "
              + invocation.commandForPerson());
    }
  }

  /** The command throws away what these uncommitted files hold. */
  void discard(Collection<String> names) {
    if (invocation.hook() == null || !invocation.hook().hasBackup()) {
      lose(othersAmong(names));
    }
  }

  /** The command deletes these files or directories, which git may know nothing of. */
  void delete(Collection<Path> paths) {
    DataLossCheck lossCheck = invocation.call().lossCheck();
    lose(
        paths.stream()
            .filter(invocation.call().paths()::isWritable)
            .flatMap(
                path ->
                    lossCheck.workIn(path).stream()
                        .map(OsText::path)
                        // A linked worktree's pointer to its data holds no work.
                        .filter(file -> !file.equals(path.resolve(".git"))))
            .map(path -> OsText.of(invocation.repository().root().relativize(path)))
            .limit(MAX_ASSESSED)
            .toList());
  }

  /** The first few of these uncommitted files whose changes are not those of Plinth's commands. */
  List<String> othersAmong(Collection<String> names) {
    DataLossCheck lossCheck = invocation.call().lossCheck();
    return names.stream()
        .filter(name -> lossCheck.hasOthersChanges(fileOf(name)))
        .limit(MAX_ASSESSED)
        .toList();
  }

  private void lose(List<String> work) {
    if (!work.isEmpty()) {
      plan.need(
          GitAction.DISCARD_OTHERS_WORK,
          "discard someone's uncommitted work in " + Lists.summary(work));
    }
  }

  private Path fileOf(String name) {
    return invocation.repository().root().resolve(OsText.path(name)).normalize();
  }

  private List<String> diff(List<String> sides, List<String> pathspecs) {
    return names(withPaths(Lists.concat(Lists.concat(List.of("diff"), NAMES), sides), pathspecs));
  }

  private List<String> names(List<String> arguments) {
    return invocation.query().list("\0", arguments);
  }

  private static List<String> withPaths(List<String> arguments, List<String> pathspecs) {
    return Lists.concat(Lists.concat(arguments, List.of("--")), pathspecs);
  }
}
