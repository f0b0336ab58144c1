package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.context.CallPaths;
import dev.plinth.supervisor.features.git.helpers.HelperTable;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What gated git may start: itself, its own helpers and the trampolines. This is the second line of
 * defence, for a setting that the gate does not know or a repository whose config it has not read.
 *
 * @param logins the beginnings of URLs that must be on no command line
 */
public record OwnPrograms(
    Path git,
    Path helpers,
    Path hooks,
    GitArguments arguments,
    CallPaths places,
    List<String> logins)
    implements LaunchCallbacks.ProgramRules {
  /** A trampoline with plain or single-quoted words, so that the shell itself does nothing. */
  private static final Pattern TRAMPOLINE =
      Pattern.compile(
          "(?: ?'"
              + HelperTable.NUMBERED
              + "'|"
              + String.join("|", HelperTable.TRAMPOLINES)
              + ")"
              + "(?: (?:\"\\$@\"|(?:[\\w./%-]|'[^']*+'|\\\\['!])++))*+");

  /** What the scripts git-submodule and git-bisect run. */
  private static final Set<String> SCRIPT_TOOLS =
      Set.of("git", "basename", "sed", "uname", "gettext", "envsubst");

  @Override
  public @Nullable Denial judge(List<String> argv) {
    if (argv.stream().anyMatch(word -> logins.stream().anyMatch(word::contains))) {
      return new Denial(
          Denial.Kind.GIT,
          "git " + arguments.subcommand(),
          "git.program",
          "it would put a token from git's config on a command line, where commands can read it",
          "Name one of the person's remotes, or ask them to move the token to a credential helper.");
    }
    if (!argv.isEmpty() && isOwn(argv)) {
      return null;
    }
    return new Denial(
        Denial.Kind.GIT,
        Words.join(argv),
        "git.program",
        "git would have started this with the gate's rights",
        "Run that program as a command of its own, or ask the person to run git.");
  }

  private boolean isOwn(List<String> argv) {
    String name = argv.get(0);
    Path program = OsText.path(name);
    if (program.equals(git)
        || helpers.equals(program.getParent())
        || hooks.equals(program.getParent())) {
      return true;
    }
    if (argv.size() > 2 && argv.get(1).equals("-c") && isShell(program)) {
      return TRAMPOLINE.matcher(argv.get(2)).matches();
    }
    // The shell passes on the bare name, which it has found on our own PATH.
    return HelperTable.TRAMPOLINES.contains(name)
        || (arguments.subcommand().matches("submodule|bisect") && SCRIPT_TOOLS.contains(name));
  }

  /** Git is built with its shell's path, which with Nix lies in the store. */
  private boolean isShell(Path program) {
    return program.isAbsolute()
        && (program.endsWith("bin/sh") || program.endsWith("bin/bash"))
        && !places.isCommandControlled(program);
  }
}
