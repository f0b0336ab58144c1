package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GivenScript;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.util.List;
import java.util.stream.Stream;

/**
 * Prepares for what no plan can foresee: an option that is not listed, or a script that git runs.
 */
final class UnplannedEffects {
  private UnplannedEffects() {}

  static void watch(GitInvocation invocation, GitPlan plan) {
    GitArguments arguments = plan.arguments;
    if (!arguments.unlisted().isEmpty()) {
      requireKnown(invocation, arguments);
      watchFiles(invocation, plan);
      plan.watchesRefs = true;
    }
    if (arguments.name().equals("bisect.run") && !arguments.all().isEmpty()) {
      List<String> words = GivenScript.trampolineFor(Words.join(arguments.all()));
      plan.arguments = new GitArguments(arguments.name(), List.of(), words, null);
    }
    if (arguments.has("--exec")) {
      plan.watchesRefs = true;
      List<GitArguments.Given> options =
          arguments.options().stream().map(UnplannedEffects::throughTrampoline).toList();
      plan.arguments =
          new GitArguments(arguments.name(), options, arguments.operands(), arguments.paths());
    }
  }

  /** Puts git's changes to working files under the guards that any command's are under. */
  static void watchFiles(GitInvocation invocation, GitPlan plan) {
    if (!invocation.call().hasBroker()) {
      throw new GitDenied(
          "git.option",
          "the git gate cannot foresee what this changes, and cannot watch it without the broker",
          "Use the usual options of add, commit, switch, restore or reset.");
    }
    plan.watchesFiles = true;
  }

  private static GitArguments.Given throughTrampoline(GitArguments.Given option) {
    String script = option.value();
    return option.name().equals("--exec") && script != null
        ? new GitArguments.Given("--exec", String.join(" ", GivenScript.trampolineFor(script)))
        : option;
  }

  /**
   * A shortened option may stand for a listed one, and one without its value takes the next word.
   */
  private static void requireKnown(GitInvocation invocation, GitArguments arguments) {
    List<String> question =
        Lists.concat(
            List.of(arguments.name().split("\\.", -1)), List.of("--git-completion-helper-all"));
    List<String> known = invocation.query().list("\\s+", question);
    for (GitArguments.Given given : arguments.unlisted()) {
      String option = given.name();
      String value = given.value();
      if (value != null && leadsIntoGitData(invocation, value)) {
        throw new GitDenied(
            "git.option", option + " names a file in git's own data", "Name a working file.");
      }
      if (!known.contains(option) && (value == null || !known.contains(option + "="))) {
        throw new GitDenied(
            "git.option",
            "the git gate does not pass " + option + " to git " + arguments.subcommand(),
            "Spell it out in full, with = before any value, or leave it out.");
      }
    }
  }

  private static boolean leadsIntoGitData(GitInvocation invocation, String value) {
    Repository repository = invocation.repository();
    return Stream.of(invocation.directory(), repository.root())
        .map(base -> base.resolve(OsText.path(value)))
        .flatMap(path -> Stream.of(path.normalize(), LinkResolver.resolve(path)))
        .anyMatch(path -> path.startsWith(repository.commonDirectory()));
  }
}
