package dev.plinth.supervisor.workspace.history;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.workspace.repository.Plumbing;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What taking back some of git's changes involves. Making it touches nothing. Whatever someone else
 * has moved since, or in between, stays.
 */
public final class GitRollback {
  private record Key(String place, String name) {}

  private final Map<Key, GitChange> net = new LinkedHashMap<>();
  private final Set<Key> interrupted = new HashSet<>();
  private final Map<String, List<GitChange>> stashChanges = new HashMap<>();
  private final Map<String, GitState> states = new HashMap<>();
  private final Map<Key, GitChange> steps = new LinkedHashMap<>();
  private final Map<GitChange, String> staying = new LinkedHashMap<>();
  private final List<String> pushes = new ArrayList<>();

  /** Takes the changes oldest first. */
  public GitRollback(List<GitChange> changes) {
    fold(changes);
    net.forEach(this::plan);
    for (GitChange head : List.copyOf(steps.values())) {
      if (head.isHead()) {
        checkHead(head);
      }
    }
    List.copyOf(steps.values()).stream().filter(GitChange::isBranch).forEach(this::checkWorktrees);
    steps.values().removeIf(step -> step.before().equals(step.after()));
  }

  /** Each goes from the present value to the earlier one. */
  public List<GitChange> steps() {
    return List.copyOf(steps.values());
  }

  /** What is not put back, and why. */
  public Map<GitChange, String> staying() {
    return staying;
  }

  /** What went to a remote, which nothing here can recall. */
  public List<String> pushes() {
    return pushes;
  }

  /** The value of HEAD that the working tree will have. Null if it is gone. */
  public @Nullable String headAfterwards(String place) {
    GitChange step = steps.get(new Key(place, GitChange.HEAD));
    Repository repository = GitState.worktreeAt(place);
    return step != null ? step.after() : repository == null ? null : GitState.headOf(repository);
  }

  private void fold(List<GitChange> changes) {
    Map<Key, Set<String>> values = new HashMap<>();
    for (GitChange change : changes) {
      if (change.name().startsWith(GitChange.PUSH)) {
        if (!pushes.contains(change.shortName())) {
          pushes.add(change.shortName());
        }
        continue;
      }
      if (change.name().equals(GitChange.STASH)) {
        stashChanges.computeIfAbsent(change.place(), place -> new ArrayList<>()).add(change);
      }
      Key key = new Key(change.place(), change.name());
      // Commands that overlap record one change twice, so any value of theirs continues the chain.
      Set<String> own = values.computeIfAbsent(key, same -> new HashSet<>(Set.of(change.before())));
      if (!own.contains(change.before())) {
        interrupted.add(key);
      }
      own.add(change.after());
      net.merge(key, change, (earlier, later) -> later.from(earlier.before()));
    }
  }

  private void plan(Key key, GitChange change) {
    Repository repository = GitState.repositoryOf(change);
    if (repository == null) {
      return;
    }
    String now =
        states
            .computeIfAbsent(change.place(), place -> GitState.of(repository, !change.isShared()))
            .valueOf(change.name());
    String target =
        change.name().equals(GitChange.STASH)
            ? stashesBefore(change.place(), now)
            : change.before();
    GitChange step = new GitChange(change.place(), change.name(), now, target);
    if (change.isHead() || change.name().equals(GitChange.STASH) || now.equals(target)) {
      steps.put(key, step);
    } else if (interrupted.contains(key)) {
      staying.put(step, "someone else changed it between the commands");
    } else if (now.equals(change.after())) {
      steps.put(key, step);
    } else if (!change.before().equals(change.after())) {
      staying.put(step, "someone else has changed it since");
    }
  }

  /** Stashes are independent of each other, so other people's stay among those that return. */
  private String stashesBefore(String place, String now) {
    List<String> list = new ArrayList<>(now.lines().toList());
    List<GitChange> changes = new ArrayList<>(stashChanges.getOrDefault(place, List.of()));
    Collections.reverse(changes);
    for (GitChange change : changes) {
      List<String> before = change.before().lines().toList();
      List<String> after = change.after().lines().toList();
      list.removeIf(stash -> after.contains(stash) && !before.contains(stash));
      for (int i = before.size() - 1; i >= 0; i--) {
        if (!after.contains(before.get(i)) && !list.contains(before.get(i))) {
          list.add(Math.max(0, list.size() - (before.size() - 1 - i)), before.get(i));
        }
      }
    }
    return list.stream().map(stash -> stash + "\n").collect(Collectors.joining());
  }

  /** The index and a merge's state belong to a commit, so they go back with HEAD or not at all. */
  private void checkHead(GitChange step) {
    Key key = new Key(step.place(), step.name());
    GitChange change = Objects.requireNonNull(net.get(key));
    Repository repository = Objects.requireNonNull(GitState.worktreeAt(step.place()));
    String present = GitState.checkedOut(step.before());
    String wanted = GitState.checkedOut(step.after());
    boolean asLeft =
        step.before().equals(change.after())
            || step.before().equals(change.before())
            || (present.equals(wanted) && steps.containsKey(keyOf(repository, present)));
    String why = null;
    if (!asLeft || (interrupted.contains(key) && !step.before().equals(step.after()))) {
      why = "someone else has committed or switched branches";
    } else if (wanted.startsWith(GitChange.HEADS)
        && !tipAfterwards(repository, wanted).equals(GitState.commitOf(step.after()))) {
      why =
          steps.containsKey(keyOf(repository, wanted))
              ? "the commands made the worktree "
                  + step.place()
                  + ", which `git worktree remove` removes"
              : "someone else has moved " + wanted.substring(GitChange.HEADS.length());
    }
    if (why != null) {
      steps.remove(key);
      boolean dependants =
          steps
              .values()
              .removeIf(
                  other ->
                      !other.isShared()
                          && other.place().equals(step.place())
                          && !other.before().equals(other.after()));
      if (dependants || !change.before().equals(change.after())) {
        staying.put(step, why);
      }
    }
  }

  private String tipAfterwards(Repository repository, String branch) {
    GitChange step = steps.get(keyOf(repository, branch));
    return step != null ? step.after() : Objects.requireNonNullElse(repository.idOf(branch), "");
  }

  /** A branch must not move under a working tree that is not going back with it. */
  private void checkWorktrees(GitChange step) {
    if (step.before().equals(step.after())) {
      return;
    }
    Repository repository = Objects.requireNonNull(GitState.repositoryOf(step));
    Set<String> places = new TreeSet<>();
    net.keySet().stream()
        .filter(key -> key.name().equals(GitChange.HEAD))
        .forEach(key -> places.add(key.place()));
    Plumbing.read(repository, "worktree", "list", "--porcelain")
        .lines()
        .filter(line -> line.startsWith("worktree "))
        .forEach(line -> places.add(line.substring("worktree ".length())));
    for (String place : places) {
      Repository tree = GitState.worktreeAt(place);
      String head =
          tree == null || !tree.commonDirectory().equals(repository.commonDirectory())
              ? null
              : headAfterwards(place);
      if (head != null
          && GitState.checkedOut(head).equals(step.name())
          && !GitState.commitOf(head).equals(step.after())) {
        steps.remove(new Key(step.place(), step.name()));
        staying.put(step, "it is checked out in " + place);
      }
    }
  }

  private static Key keyOf(Repository repository, String ref) {
    return new Key(OsText.of(repository.commonDirectory()), ref);
  }
}
