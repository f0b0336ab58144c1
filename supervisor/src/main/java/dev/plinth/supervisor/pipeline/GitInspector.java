package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.profiles.floor.GitLocations;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.Word;
import dev.plinth.supervisor.workspace.repository.DefaultBranches;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Judges the git commands whose class depends on the repository. The gate does the rest. */
final class GitInspector {
  private final WordPaths places;
  private final FileInspector files;
  private final Findings findings;
  private final boolean gated;

  /** The branch that an earlier step of the same call switched to. */
  private @Nullable String switchedTo;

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
    switch (git.operand(0)) {
      case "push" -> {
        return push(step, git, directory, effect);
      }
      case "switch", "checkout" -> {
        List<CommandArguments.Flag> creating = git.find("-c", "-C");
        String named =
            creating.isEmpty() ? git.operand(1) : creating.get(creating.size() - 1).value();
        if (!discards(step, git, directory)) {
          switchedTo = named;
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
    boolean forced =
        git.has("-f", "--force", "--force-with-lease", "--mirror")
            || refspecs.stream().anyMatch(refspec -> refspec.startsWith("+"));
    if (forced && gated) {
      findings.refusals.add(
          new Denial(
              Denial.Kind.GIT,
              Findings.brief(step.toString()),
              "git.force-push",
              "the git gate never force-pushes",
              "Push to a new branch, or ask the person to run it."));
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
        branch = switchedTo != null || repository == null ? switchedTo : repository.currentBranch();
      }
      if (branch != null && isDefault(repository, branch)) {
        return true;
      }
    }
    return false;
  }

  private boolean isDefault(@Nullable Repository repository, String branch) {
    if (repository == null || DefaultBranches.USUAL.contains(branch)) {
      return DefaultBranches.USUAL.contains(branch);
    }
    Surroundings where = new Surroundings(places.context().home(), repository.root(), Map.of());
    OwnershipRecord made = OwnershipRecord.in(repository);
    // A branch that does not exist yet can only come from this call.
    return new DefaultBranches(repository, GitLocations.entriesIn(where))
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
