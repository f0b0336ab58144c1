package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.profiles.floor.GitLocations;
import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.Word;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.repository.BranchPolicy;
import dev.plinth.supervisor.workspace.repository.DefaultBranches;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges the git commands whose class depends on the repository. The gate does the rest. */
final class GitInspector {
  private static final String STASH = "refs/stash";

  private final WordPaths places;
  private final FileInspector files;
  private final Findings findings;
  private final boolean gated;

  /** The branch that an earlier step of the same call switched to. */
  private @Nullable String switchedTo;

  /** Whether an alias may have switched branches, so that only the gate can judge a push. */
  private boolean branchUnknown;

  /** The names that earlier steps of the same call may have made. */
  private final Set<String> named = new HashSet<>();

  GitInspector(WordPaths places, FileInspector files, Findings findings, boolean gated) {
    this.places = places;
    this.files = files;
    this.findings = findings;
    this.gated = gated;
  }

  Effect refine(CommandStep step, Effect effect) {
    if (effect == Effect.SAFE_READ) {
      return effect;
    }
    CommandArguments git = KnownProgram.named("git").parse(Word.texts(step.words()));
    Path directory = directoryOf(step, git);
    if (directory != null && places.isScratch(directory) && !git.has("--git-dir", "--work-tree")) {
      return effect == Effect.DESTRUCTIVE_GIT && !git.operand(0).equals("push")
          ? Effect.GIT
          : effect;
    }
    Repository repository = gated && directory != null ? Repository.enclosing(directory) : null;
    if (repository != null
        && effect == Effect.DESTRUCTIVE_GIT
        && losesOnlyOwnWork(step, git, repository)) {
      return Effect.HISTORY;
    }
    if (repository != null && git.has("-b", "-c") && isAlias(repository, git.operand(0))) {
      branchUnknown = true;
    }
    if (git.operand(0).matches("switch|checkout|branch|tag|stash")) {
      named.add(git.operand(0).equals("stash") ? STASH : "");
      named.addAll(git.words());
    }
    switch (git.operand(0)) {
      case "push" -> {
        return push(step, git, directory, effect);
      }
      case "switch", "checkout" -> {
        List<CommandArguments.Flag> creating = git.find("-c", "-C");
        String branch =
            creating.isEmpty() ? git.operand(1) : creating.get(creating.size() - 1).value();
        if (!discards(step, git, directory)) {
          switchedTo = branch;
        }
      }
      case "restore" -> {
        if (!git.has("--staged", "-S") || git.has("--worktree", "-W")) {
          discards(step, git, directory);
        }
      }
      default -> {}
    }
    return effect;
  }

  /**
   * Whether the prompt can be left to the gate, which asks if someone's work turns out to be at
   * stake. Any that is at stake already is asked about now, before a part of the call has run.
   */
  private boolean losesOnlyOwnWork(CommandStep step, CommandArguments git, Repository repository) {
    if (!Set.of(Mode.AUTO, Mode.FULL_AUTO).contains(places.context().mode())
        || !places.context().host().given().contains(Guarantee.UNDO)
        || git.has("--git-dir", "--work-tree")
        || !step.words().stream().allMatch(Word::isLiteral)) {
      return false;
    }
    List<String> operands = git.operandIndexes().stream().skip(1).map(git.words()::get).toList();
    try {
      OwnershipRecord made = OwnershipRecord.in(repository);
      String branch = switchedTo != null ? switchedTo : repository.currentBranch();
      return switch (git.operand(0)) {
        case "branch" -> operands.stream().allMatch(name -> isOwnBranch(repository, made, name));
        case "tag" ->
            operands.stream()
                .allMatch(
                    name ->
                        made.tag(name)
                            || (named.contains(name) && !repository.hasRef("refs/tags/" + name)));
        case "stash" -> {
          String top = repository.idOf(STASH);
          yield named.contains(STASH) || (top != null && made.commit(top));
        }
        case "clean" ->
            holdNoWork(step, repository, repository.untrackedNames(git.has("-x", "-X")), operands);
        case "reset" ->
            (operands.stream().allMatch("HEAD"::equals)
                    || (branch != null && isOwnBranch(repository, made, branch)))
                && holdNoWork(step, repository, repository.trackedNames(), List.of());
        default -> false;
      };
    } catch (PlinthException unreadable) {
      return false;
    }
  }

  private boolean isOwnBranch(Repository repository, OwnershipRecord made, String name) {
    return made.branch(name) || (named.contains(name) && !repository.hasRef("refs/heads/" + name));
  }

  /** With operands, only the names that may lie in one of them count. */
  private boolean holdNoWork(
      CommandStep step,
      Repository repository,
      @Nullable List<String> names,
      List<String> operands) {
    boolean plain =
        !operands.isEmpty()
            && repository.root().equals(step.directory())
            && operands.stream().allMatch(it -> it.matches("\\w[\\w./-]*"));
    DataLossCheck lossCheck = files.assessor();
    return names != null
        && lossCheck != null
        && names.stream()
            .filter(
                name ->
                    !plain
                        || operands.stream()
                            .anyMatch(it -> name.startsWith(it) || it.startsWith(name)))
            .noneMatch(
                name -> !lossCheck.workIn(repository.root().resolve(OsText.path(name))).isEmpty());
  }

  private boolean isAlias(Repository repository, String name) {
    return !name.matches("switch|checkout|commit|clone|worktree|branch")
        && configOf(repository).stream().anyMatch(entry -> entry.key().equals("alias." + name));
  }

  private List<GitConfig.Entry> configOf(Repository repository) {
    return GitLocations.entriesIn(
        new Surroundings(places.context().home(), repository.root(), Map.of()));
  }

  private @Nullable Path directoryOf(CommandStep step, CommandArguments git) {
    Path directory = step.directory();
    int subcommand = git.operandIndexes().isEmpty() ? 0 : git.operandIndexes().get(0);
    for (CommandArguments.Flag flag : git.find("-C")) {
      Word folder = step.words().get(flag.index());
      if (flag.index() < subcommand && directory != null) {
        directory = folder.isLiteral() ? places.locate(folder.text(), directory, true) : null;
      }
    }
    return directory == null ? null : places.locate(".", directory, true);
  }

  /** Returns whether the command names files, and not just a branch. */
  private boolean discards(CommandStep step, CommandArguments git, @Nullable Path directory) {
    if (directory == null || git.operand(0).equals("switch") || git.has("-b", "-B")) {
      return false;
    }
    Repository repository = Repository.enclosing(directory);
    int dashes = git.words().indexOf("--");
    boolean found = false;
    for (int index : git.operandIndexes().subList(1, git.operandIndexes().size())) {
      Word word = step.words().get(index);
      boolean branch =
          dashes < 0
              && git.operand(0).equals("checkout")
              && repository != null
              && word.isLiteral()
              && hasBranch(repository, word.text());
      List<String> names = branch || index < dashes ? null : places.names(word, directory);
      for (String name : names == null ? List.<String>of() : names) {
        Path path = places.locate(name, directory, false);
        if (path != null && Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
          files.askIfWork(step, path, Effect.DESTRUCTIVE_GIT, "may discard");
          found = true;
        }
      }
    }
    return found;
  }

  private Effect push(
      CommandStep step, CommandArguments git, @Nullable Path directory, Effect effect) {
    List<String> refspecs = git.operandIndexes().stream().skip(2).map(git.words()::get).toList();
    BranchPolicy policy = new BranchPolicy(places.context().profile());
    boolean leased = gated && git.has("--force-with-lease") && policy.rewritesAny();
    boolean forced =
        git.has("-f", "--force", "--mirror")
            || (git.has("--force-with-lease") && !leased)
            || refspecs.stream().anyMatch(refspec -> refspec.startsWith("+"));
    if (forced && gated) {
      findings.refusals.add(
          new Denial(
              Denial.Kind.GIT,
              Findings.brief(step.toString()),
              "git.force-push",
              "the git gate does not force-push",
              "Push to a new branch. --force-with-lease works on a branch that the person lists in git.rewrite."));
    }
    if (leased && !forced && !git.has("-d", "--delete", "--prune")) {
      // The gate judges each ref by its real name.
      return Effect.HISTORY;
    }
    if (git.has("-n", "--dry-run") || (refspecs.isEmpty() && git.has("--tags"))) {
      return effect;
    }
    Repository repository = directory == null ? null : Repository.enclosing(directory);
    try {
      return git.has("--all", "--branches") || reachesDefault(repository, refspecs)
          ? effect.orGraver(Effect.PUSH_DEFAULT)
          : effect;
    } catch (UnreadableRepositoryException e) {
      // The gate reads the refs with its own git, and refuses the push if that fails too.
      return gated ? effect : effect.orGraver(Effect.PUSH_DEFAULT);
    }
  }

  private boolean reachesDefault(@Nullable Repository repository, List<String> refspecs) {
    for (String refspec : refspecs.isEmpty() ? List.of("HEAD") : refspecs) {
      String branch =
          refspec.substring(refspec.indexOf(':') + 1).replaceFirst("^\\+?(refs/)?(heads/)?", "");
      if (branch.equals("HEAD") || branch.equals("@")) {
        branch =
            branchUnknown
                ? null
                : switchedTo != null || repository == null
                    ? switchedTo
                    : repository.currentBranch();
      }
      if (branch != null
          && !(gated && new BranchPolicy(places.context().profile()).pushes(branch))
          && isDefault(repository, branch)) {
        return true;
      }
    }
    return false;
  }

  private boolean isDefault(@Nullable Repository repository, String branch) {
    if (repository == null || DefaultBranches.USUAL.contains(branch)) {
      return DefaultBranches.USUAL.contains(branch);
    }

    OwnershipRecord made = OwnershipRecord.in(repository);
    // A branch that does not exist yet can only come from this call.
    return new DefaultBranches(repository, configOf(repository))
        .include(
            branch,
            name -> made.branch(name) || (name.equals(switchedTo) && !hasBranch(repository, name)));
  }

  /** In doubt a word is taken for a file, which may hold work. */
  private static boolean hasBranch(Repository repository, String name) {
    try {
      return repository.hasRef("refs/heads/" + name);
    } catch (UnreadableRepositoryException e) {
      return false;
    }
  }
}
