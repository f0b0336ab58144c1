package dev.plinth.supervisor.git;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.repository.Made;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes the plan for a command in a repository that exists. */
final class Planner {
  private Planner() {}

  static Plan plan(Scene scene, Arguments arguments, Made made) {
    Plan plan = new Plan(arguments);
    History history = new History(scene, plan, made);
    WorkTree tree = new WorkTree(scene, plan);
    Committing committing = new Committing(scene, arguments, history, tree);
    Switching switching = new Switching(scene, arguments, history, tree);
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
      case "stash" -> new Stashing(scene, arguments, history, tree).plan();
      case "branch" -> branch(arguments, history);
      case "tag" -> tag(scene, arguments, plan);
      case "rm" -> remove(arguments, tree);
      case "mv" -> move(scene, arguments, tree);
      case "clean" -> clean(scene, arguments, tree);
      case "fetch" -> Remotes.planFetch(history);
      case "push" -> Remotes.planPush(history);
      case "remote" -> Remotes.planRemote(history);
      case "submodule" -> plan.trees.addAll(Submodules.pathsIn(scene, arguments));
      default -> {
        // The rest only stage or read.
      }
    }
    return plan;
  }

  private static void branch(Arguments arguments, History history) {
    List<String> names = arguments.all();
    if (arguments.has("--delete", "-D")) {
      names.forEach(name -> history.delete(history.nameOf(name)));
    } else if (arguments.has("--move", "-M") && !names.isEmpty()) {
      String old = names.size() > 1 ? history.nameOf(names.get(0)) : history.current();
      if (old != null) {
        rename(history, old, names.get(names.size() - 1), arguments.has("-M", "--force"));
      }
    } else if (!names.isEmpty() && !arguments.has("--set-upstream-to", "--unset-upstream")) {
      boolean force = arguments.has("--force");
      history.create(
          names.get(0), force ? history.resolve(arguments.operand(1, "HEAD")) : null, force);
    }
  }

  private static void rename(History history, String old, String name, boolean force) {
    history.allow(old);
    if (old.equals(name)) {
      return;
    }
    history.create(name, history.tip(old), force);
    if (!history.made().branch(old)) {
      history.plan().ownBranches.remove(name);
      history.plan().need(Row.DELETE_BRANCH, "rename someone's branch " + old);
    }
  }

  private static void tag(Scene scene, Arguments arguments, Plan plan) {
    String name = arguments.operand(0, "");
    if (arguments.has("--delete")) {
      plan.need(Row.DELETE_BRANCH, "delete the tag " + Words.summary(arguments.all()));
    } else if (arguments.has("--force") && scene.repository().hasRef("refs/tags/" + name)) {
      plan.need(Row.DELETE_BRANCH, "replace the tag " + name);
    }
  }

  private static void remove(Arguments arguments, WorkTree tree) {
    if (!arguments.has("--cached", "--dry-run") && !arguments.all().isEmpty()) {
      List<String> names = tree.tracked(arguments.all());
      tree.change(names);
      tree.edit(names);
      if (arguments.has("--force")) {
        tree.discard(tree.dirty(arguments.all()));
      }
    }
  }

  private static void move(Scene scene, Arguments arguments, WorkTree tree) {
    List<String> names = arguments.all();
    if (names.size() < 2 || arguments.has("--dry-run")) {
      return;
    }
    List<String> sources = names.subList(0, names.size() - 1);
    Path target = asGitReads(scene, names.get(names.size() - 1));
    List<Path> targets =
        Files.isDirectory(target)
            ? sources.stream()
                .map(
                    it ->
                        target.resolve(
                            scene.directory().resolve(OsText.path(it)).normalize().getFileName()))
                .toList()
            : List.of(target);
    tree.change(Words.concat(tree.tracked(sources), targets.stream().map(OsText::of).toList()));
    if (arguments.has("--force")) {
      tree.delete(targets);
    }
  }

  /** Git cancels ".." against the name before it, even where that is a link. */
  private static Path asGitReads(Scene scene, String path) {
    return Places.resolved(scene.directory().resolve(OsText.path(path)).normalize());
  }

  private static void clean(Scene scene, Arguments arguments, WorkTree tree) {
    if (arguments.has("--dry-run")) {
      return;
    }
    String prefix = "Would remove ";
    tree.delete(
        scene.query().list("\n", arguments.without("--quiet").with("--dry-run").words()).stream()
            .filter(line -> line.startsWith(prefix))
            .map(line -> line.substring(prefix.length()))
            // Git quotes a name with unusual characters. Its plain directory is assessed whole.
            .map(name -> name.startsWith("\"") ? name.replaceAll("^\"|[^/]*\\\\.*", "") : name)
            .map(name -> scene.directory().resolve(OsText.path(name)).normalize())
            .toList());
  }
}
