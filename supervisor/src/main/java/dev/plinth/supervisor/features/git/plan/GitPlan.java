package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.floor.GitDataWrites.Permit;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a command was found to do, and so what its git may change. Filled in before git starts. */
public final class GitPlan {
  private static final Set<String> SETS_CONFIG =
      Set.of(
          "branch",
          "checkout",
          "clone",
          "config",
          "fetch",
          "init",
          "push",
          "remote",
          "sparse-checkout",
          "submodule",
          "switch",
          "worktree");

  public GitArguments arguments;
  public final List<GitApproval.Need> needs = new ArrayList<>();

  /** The only branches that git may create, move or delete. */
  public final Set<String> branches = ConcurrentHashMap.newKeySet();

  /** The commit that a branch must go to, since a name can come to mean another meanwhile. */
  public final Map<String, String> destinations = new ConcurrentHashMap<>();

  /** Those of the branches that count as made by Plinth afterwards. */
  public final Set<String> ownBranches = ConcurrentHashMap.newKeySet();

  /** Further working trees whose {@code .git} git may write. They are pinned. */
  public final Set<Path> trees = new HashSet<>();

  /** Working files that commands must not replace while git runs. */
  public final Set<Path> pinned = new HashSet<>();

  /** Commits that existed before, to tell the new ones from. Null if it makes none. */
  public @Nullable List<String> bases;

  /** Whether the files and the stash that git writes hold nothing of anyone else's. */
  public boolean ownWork = true;

  /** Whether the new commits replace one that holds someone's edits. */
  boolean carriesEdits;

  /** Whether the repository does not exist yet, so that nothing in it needs protecting. */
  public boolean fresh;

  /** Whether git may update refs that the plan does not foresee, so that each update is judged. */
  public boolean watchesRefs;

  /** Whether git may change files that the plan does not foresee, as any command may. */
  public boolean watchesFiles;

  /**
   * The protected files that the gate writes for git, each with its version, or none to remove it.
   */
  public final Map<Path, Optional<Repository.Version>> protectedFiles = new HashMap<>();

  /** What to remember if git succeeds. */
  public final List<Consumer<OwnershipRecord>> notes = new ArrayList<>();

  /** The remote that gets a URL of a command's choice. */
  public @Nullable String chosenRemote;

  /** What git reads in place of the command's standard input, which the gate has read. */
  public byte @Nullable [] input;

  /** Whether it is a clone or a worktree that Plinth made, and whose settings no agent loads. */
  public boolean ownTree;

  /** Whether it makes the further working trees, where there is nothing yet. */
  public boolean makesTree;

  /** Whether the subcommand is not listed. It then connects nowhere, and may write little. */
  public boolean unlisted;

  /** Each ref whose update was approved when git announced it, with its new value or none. */
  public final Map<String, Optional<String>> announced = new ConcurrentHashMap<>();

  public GitPlan(GitArguments arguments) {
    this.arguments = arguments;
  }

  /** Such a git sees the config's tokens, so nothing that it takes may name a file to read. */
  public boolean setsConfig() {
    return !unlisted
        && SETS_CONFIG.contains(arguments.subcommand())
        && arguments.unlisted().stream().allMatch(option -> option.value() == null);
  }

  public Set<Permit> permits() {
    Set<Permit> permits = EnumSet.noneOf(Permit.class);
    if (fresh) {
      permits.add(Permit.NEW_REPOSITORY);
    }
    if (setsConfig()) {
      permits.add(Permit.VETTED_CONFIG);
    }
    switch (arguments.subcommand()) {
      case "init" -> permits.add(Permit.CONFIG_MODE);
      case "submodule" -> permits.addAll(Set.of(Permit.CONFIG_MODE, Permit.SUBMODULES));
      case "worktree" -> permits.add(Permit.WORKTREES);
      case "receive-pack" -> permits.add(Permit.ANY_BRANCH);
      default -> {}
    }
    return permits;
  }

  void need(GitAction action, String what) {
    needs.add(new GitApproval.Need(action, what));
  }
}
