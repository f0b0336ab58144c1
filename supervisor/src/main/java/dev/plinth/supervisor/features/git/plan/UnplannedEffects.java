package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GivenScript;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import java.util.List;

/**
 * Prepares for what no plan can foresee: a switch that is not listed, or a script that git runs.
 */
final class UnplannedEffects {
  private UnplannedEffects() {}

  static void watch(GitInvocation invocation, GitPlan plan) {
    GitArguments arguments = plan.arguments;
    if (!arguments.unlisted().isEmpty()) {
      requireSwitches(invocation, arguments);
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

  /** An option that takes a value could name a file or a program, and so could a shortened one. */
  private static void requireSwitches(GitInvocation invocation, GitArguments arguments) {
    List<String> question =
        Lists.concat(
            List.of(arguments.name().split("\\.", -1)), List.of("--git-completion-helper-all"));
    List<String> known = invocation.query().list("\\s+", question);
    for (String option : arguments.unlisted()) {
      if (!known.contains(option)) {
        throw new GitDenied(
            "git.option",
            "the git gate does not pass " + option + " to git " + arguments.subcommand(),
            "Spell it out in full, or leave it out.");
      }
    }
  }
}
