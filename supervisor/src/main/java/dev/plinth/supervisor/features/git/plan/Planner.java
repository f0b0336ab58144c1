package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.arguments.Allowlist;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.UnreadableFiles;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes the plan for a command in a repository that exists. */
public final class Planner {
  private static final String GITLINK = "160000 ";

  private static final String MODULES = ".gitmodules";

  private Planner() {}

  public static GitPlan plan(
      GitInvocation invocation, GitArguments arguments, OwnershipRecord made) {
    GitPlan plan = new GitPlan(arguments);
    if (!Allowlist.knows(arguments.name())) {
      plan.unlisted = true;
      plan.watchesRefs = true;
      UnplannedEffects.watchFiles(invocation, plan);
      return plan;
    }
    plan.ownTree =
        made.tree()
            && TrackedSettings.isOwn(invocation.call().admitted(), invocation.repository().root());
    HistoryPlanner history = new HistoryPlanner(invocation, plan, made);
    WorkTree tree = new WorkTree(invocation, plan);
    CommitPlanner committing = new CommitPlanner(invocation, arguments, history, tree);
    CheckoutPlanner switching = new CheckoutPlanner(invocation, arguments, history, tree);
    switch (arguments.subcommand()) {
      case "commit" -> committing.commit();
      case "merge" -> committing.merge();
      case "rebase" -> committing.rebase();
      case "cherry-pick", "revert" -> committing.pick();
      case "switch" -> switching.switchTo(arguments.operand(0));
      case "checkout" -> switching.checkout();
      case "restore" -> switching.restore();
      case "reset" -> switching.reset();
      case "worktree" -> switching.worktree();
      case "stash" -> new StashPlanner(invocation, arguments, history, tree).plan();
      case "branch" -> branch(arguments, history);
      case "tag" -> tag(arguments, history);
      case "am" -> committing.applyMail();
      case "config" -> {
        ConfigWrites.vet(arguments, invocation.commandForPerson());
        configure(history, "set " + arguments.operand(0, ""));
      }
      case "sparse-checkout" -> {
        configure(history, "change which files are checked out");
        UnplannedEffects.watchFiles(invocation, plan);
      }
      case "read-tree", "checkout-index" -> UnplannedEffects.watchFiles(invocation, plan);
      case "bisect" -> plan.watchesFiles = invocation.call().hasBroker();
      case "update-index" -> {
        if (arguments.has("--assume-unchanged", "--skip-worktree")) {
          // Later plans would no longer see these edits. The names may come from standard input.
          tree.discard(tree.dirty(List.of()));
        }
      }
      case "update-ref" -> plan.watchesRefs = true;
      case "symbolic-ref" -> pointHead(arguments);
      case "gc", "maintenance" -> collectGarbage(invocation, plan);
      case "repack" -> plan.arguments = arguments.with("--keep-unreachable");
      // A loose ref that stays cannot be lost.
      case "pack-refs" -> plan.arguments = arguments.with("--no-prune");
      case "rm" -> remove(arguments, tree);
      case "mv" -> move(invocation, arguments, tree);
      case "clean" -> clean(invocation, arguments, tree);
      case "fetch" -> RemotePlanner.planFetch(history);
      case "push" -> RemotePlanner.planPush(history);
      case "remote" -> RemotePlanner.planRemote(history);
      case "submodule" -> submodule(invocation, plan, tree);
      default -> {
        // The rest only stage, add objects, or check out what holds no uncommitted work.
      }
    }
    if (arguments.name().matches("checkout|restore")
        && arguments.has("--patch", "--pathspec-from-file")) {
      // What goes is only decided while git runs.
      tree.discard(tree.dirty(List.of()));
    }
    leaveOutUnreadable(invocation, plan);
    UnplannedEffects.watch(invocation, plan);
    return plan;
  }

  private static void collectGarbage(GitInvocation invocation, GitPlan plan) {
    if (plan.arguments.has("--prune")) {
      invocation
          .call()
          .channel()
          .hint("git gc prunes nothing here, since old objects may hold someone's work.");
    }
    plan.arguments =
        new GitArguments("gc", plan.arguments.options(), List.of(), null)
            .without("--prune")
            .with("--no-prune");
  }

  private static void leaveOutUnreadable(GitInvocation invocation, GitPlan plan) {
    GitArguments arguments = plan.arguments;
    boolean adds =
        arguments.name().matches("add|stage")
            && (arguments.has("--all", "--update") || !arguments.all().isEmpty());
    boolean commitsAll =
        arguments.name().equals("commit") && arguments.has("--all") && arguments.all().isEmpty();
    if (!(adds || commitsAll) || arguments.has("--pathspec-from-file")) {
      return;
    }
    List<String> exclusions =
        UnreadableFiles.exclusions(invocation.call(), invocation.repository(), invocation.line());
    if (!exclusions.isEmpty()) {
      plan.arguments =
          (adds ? arguments : arguments.without("--all").with("--include")).withPaths(exclusions);
      List<String> names =
          exclusions.stream().map(it -> it.substring(it.indexOf(')') + 1)).toList();
      invocation
          .call()
          .channel()
          .hint("git does not stage hidden files: " + Lists.summary(names) + ".");
    }
  }

  static void configure(HistoryPlanner history, String what) {
    if (!history.made().repository()) {
      history.plan().need(GitAction.CHANGE_CONFIG, what + " in the person's repository");
    }
  }

  private static void pointHead(GitArguments arguments) {
    if (!arguments.operand(0, "").equals("HEAD")
        || !arguments.operand(1, "").startsWith(HistoryPlanner.HEADS)) {
      throw new GitDenied(
          "git.option", "the git gate only points HEAD, and only at a branch", "Use git switch.");
    }
  }

  private static void branch(GitArguments arguments, HistoryPlanner history) {
    List<String> names = arguments.all();
    if (arguments.has("--delete", "-D")) {
      if (arguments.has("--remotes")) {
        history.plan().need(GitAction.DELETE_BRANCH, "delete the branch " + Lists.summary(names));
      } else {
        names.forEach(name -> history.delete(history.nameOf(name)));
      }
    } else if (arguments.has("--move", "-M") && !names.isEmpty()) {
      String old = names.size() > 1 ? history.nameOf(names.get(0)) : history.current();
      if (old != null) {
        rename(history, old, names.get(names.size() - 1), arguments.has("-M", "--force"));
      }
    } else if (arguments.has("--copy", "-C") && !names.isEmpty()) {
      String old = names.size() > 1 ? history.nameOf(names.get(0)) : history.current();
      String name = history.nameOf(names.get(names.size() - 1));
      if (history.tip(name) != null) {
        // The copy would take the place of that branch's reflog too.
        throw new GitDenied(
            "git.option", "the git gate copies a branch only to a new name", "Use git branch -f.");
      }
      history.create(name, old == null ? null : history.tip(old), false);
    } else if (!names.isEmpty() && !arguments.has("--set-upstream-to", "--unset-upstream")) {
      boolean force = arguments.has("--force");
      history.create(
          names.get(0), force ? history.resolve(arguments.operand(1, "HEAD")) : null, force);
    }
  }

  private static void rename(HistoryPlanner history, String old, String name, boolean force) {
    history.allow(old);
    if (old.equals(name)) {
      return;
    }
    history.create(name, history.tip(old), force);
    if (!history.made().branch(old)) {
      history.plan().ownBranches.remove(name);
      history.plan().need(GitAction.DELETE_BRANCH, "rename someone's branch " + old);
    }
  }

  private static void tag(GitArguments arguments, HistoryPlanner history) {
    String name = arguments.operand(0, "");
    if (arguments.has("--delete")) {
      arguments.all().forEach(each -> history.dropTag(each, "delete"));
      return;
    }
    boolean exists = history.invocation().repository().hasRef("refs/tags/" + name);
    if (exists && arguments.has("--force")) {
      history.dropTag(name, "replace");
    }
    if (!exists || history.made().tag(name)) {
      history.plan().notes.add(made -> made.noteTag(name));
    }
  }

  private static void remove(GitArguments arguments, WorkTree tree) {
    if (!arguments.has("--cached", "--dry-run") && !arguments.all().isEmpty()) {
      List<String> names = tree.tracked(arguments.all());
      tree.change(names);
      tree.edit(names);
      if (arguments.has("--force")) {
        tree.discard(tree.dirty(arguments.all()));
      }
    }
  }

  private static void move(GitInvocation invocation, GitArguments arguments, WorkTree tree) {
    List<String> names = arguments.all();
    if (names.size() < 2 || arguments.has("--dry-run")) {
      return;
    }
    List<String> sources = names.subList(0, names.size() - 1);
    Path target = asGitReads(invocation, names.get(names.size() - 1));
    List<Path> targets =
        Files.isDirectory(target)
            ? sources.stream()
                .map(
                    it ->
                        target.resolve(
                            invocation
                                .directory()
                                .resolve(OsText.path(it))
                                .normalize()
                                .getFileName()))
                .toList()
            : List.of(target);
    tree.change(Lists.concat(tree.tracked(sources), targets.stream().map(OsText::of).toList()));
    if (arguments.has("--force")) {
      tree.delete(targets);
    }
  }

  /** Git cancels ".." against the name before it, even where that is a link. */
  private static Path asGitReads(GitInvocation invocation, String path) {
    return LinkResolver.resolve(invocation.directory().resolve(OsText.path(path)).normalize());
  }

  private static void clean(GitInvocation invocation, GitArguments arguments, WorkTree tree) {
    if (arguments.has("--dry-run")) {
      return;
    }
    String prefix = "Would remove ";
    tree.delete(
        invocation
            .query()
            .list("\n", arguments.without("--quiet").with("--dry-run").words())
            .stream()
            .filter(line -> line.startsWith(prefix))
            .map(line -> line.substring(prefix.length()))
            // Git quotes a name with unusual characters. Its plain directory is assessed whole.
            .map(name -> name.startsWith("\"") ? name.replaceAll("^\"|[^/]*\\\\.*", "") : name)
            .map(name -> invocation.directory().resolve(OsText.path(name)).normalize())
            .toList());
  }

  private static void submodule(GitInvocation invocation, GitPlan plan, WorkTree tree) {
    plan.trees.addAll(submodulePaths(invocation, plan.arguments));
    if (!plan.arguments.name().matches("submodule\\.(add|set-url)")) {
      return;
    }
    if (!invocation.call().hasBroker()) {
      throw new GitDenied(
          "git.subcommand",
          "without the broker, the git gate cannot hold .gitmodules in place while git writes it",
          "Edit .gitmodules with git config -f, then use git clone and git add, or git submodule sync.");
    }
    // Git follows a link there by itself, also into its own data.
    plan.pinned.add(invocation.repository().root().resolve(MODULES));
    tree.change(List.of(MODULES));
    plan.ownWork = tree.othersAmong(tree.dirty(List.of(":/" + MODULES), "-uall")).isEmpty();
    if (plan.arguments.name().equals("submodule.add")) {
      plan.trees.forEach(invocation.call().paths()::requireWorkTreePlace);
    }
  }

  public static List<Path> submodulePaths(GitInvocation invocation, GitArguments arguments) {
    if (arguments.name().equals("submodule.add")) {
      return List.of(
          invocation.directory().resolve(OsText.path(arguments.operand(1, ""))).normalize());
    }
    if (arguments.name().equals("submodule.set-url")) {
      return submodulePaths(
          invocation,
          new GitArguments("submodule.sync", List.of(), List.of(arguments.operand(0, ".")), null));
    }
    List<String> pathspecs = arguments.all().isEmpty() ? List.of(":/") : arguments.all();
    List<String> listing = List.of("ls-files", "--stage", "-z", "--full-name", "--");
    return invocation.query().list("\0", Lists.concat(listing, pathspecs)).stream()
        .filter(entry -> entry.startsWith(GITLINK))
        .map(entry -> invocation.repository().root().resolve(OsText.path(entry.split("\t", 2)[1])))
        .toList();
  }
}
