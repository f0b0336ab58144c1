package dev.plinth.supervisor.features.git.plan;

import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.features.git.context.HookRun;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans git stash. A stash is Plinth's own only if all the work in it is. */
record StashPlanner(
    GitInvocation invocation, GitArguments arguments, HistoryPlanner history, WorkTree tree) {
  void plan() {
    switch (arguments.name()) {
      case "stash.push" -> save(arguments.all());
      case "stash.save" -> save(List.of());
      case "stash.store" -> history.plan().ownWork = false;
      case "stash.pop", "stash.apply" -> apply(entry(0));
      case "stash.branch" -> branch();
      case "stash.drop" -> drop(Stream.ofNullable(entry(0)).toList());
      case "stash.clear" ->
          drop(invocation.query().list("\n", List.of("stash", "list", "--format=%H")));
      default -> {
        // "create" writes objects only.
      }
    }
  }

  private void save(List<String> paths) {
    Set<String> dirty =
        arguments.has("--all")
            ? tree.dirty(paths, "-uall", "--ignored")
            : tree.dirty(paths, arguments.has("--include-untracked") ? "-uall" : "-uno");
    tree.change(dirty);
    history.plan().ownWork = tree.othersAmong(dirty).isEmpty();
  }

  private void apply(@Nullable String stash) {
    if (stash != null) {
      tree.change(tree.differing(stash + "^", stash));
      String untracked = history.resolve(stash + "^3");
      if (untracked != null) {
        tree.change(tree.differing(null, untracked));
      }
      history.plan().ownWork = history.made().commit(stash);
    }
  }

  private void branch() {
    String stash = entry(1);
    if (stash != null) {
      history.create(arguments.operand(0, ""), null, false);
      tree.change(tree.differing(history.resolve("HEAD"), stash + "^"));
      apply(stash);
    }
  }

  private void drop(List<String> stashes) {
    HookRun hook = invocation.hook();
    if (!stashes.stream()
        .allMatch(id -> history.made().commit(id) || (hook != null && hook.isBackup(id)))) {
      history.plan().need(GitAction.DISCARD_OTHERS_WORK, "drop a stash that holds someone's work");
    }
  }

  private @Nullable String entry(int operand) {
    String name = arguments.operand(operand, "0");
    return history.resolve(name.matches("\\d+") ? "refs/stash@{" + name + "}" : name);
  }
}
