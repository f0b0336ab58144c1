package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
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
 */
public record OwnPrograms(Path git, Path helpers, Path hooks, GitArguments arguments)
    implements LaunchCallbacks.ProgramRules {
  /** A trampoline with plain or single-quoted words, so that the shell itself does nothing. */
  private static final Pattern TRAMPOLINE =
      Pattern.compile(
          "(?:"
              + String.join("|", HelperTable.TRAMPOLINES)
              + ")"
              + "(?: (?:\"\\$@\"|(?:[\\w./%-]|'[^']*+'|\\\\['!])++))*+");

  /** What the script git-submodule runs. */
  private static final Set<String> SCRIPT_TOOLS =
      Set.of("git", "basename", "sed", "uname", "gettext", "envsubst");

  @Override
  public @Nullable Denial judge(List<String> argv, Path directory) {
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
    if (program.endsWith("bin/sh") && argv.size() > 2 && argv.get(1).equals("-c")) {
      return Set.of("/bin/sh", "/usr/bin/sh").contains(name)
          && TRAMPOLINE.matcher(argv.get(2)).matches();
    }
    // The shell passes on the bare name, which it has found on our own PATH.
    return HelperTable.TRAMPOLINES.contains(name)
        || (arguments.subcommand().equals("submodule") && SCRIPT_TOOLS.contains(name));
  }
}
