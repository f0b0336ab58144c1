package dev.plinth.supervisor.cli;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.SafeText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;

/** What a subcommand is given for one run. */
record CliContext(Invocation invocation, Cli cli) {
  /** Standard output could not be written. */
  static final class OutputLost extends UncheckedIOException {
    private static final long serialVersionUID = 1;

    OutputLost(IOException cause) {
      super("cannot write standard output (" + cause.getMessage() + ").", cause);
    }
  }

  void print(String text) {
    try {
      invocation.out().write(OsText.encode(text));
    } catch (IOException e) {
      throw new OutputLost(e);
    }
  }

  void warn(String message) {
    notice("plinth: " + message.lines().map(SafeText::line).collect(Collectors.joining("\n")));
  }

  void notice(String line) {
    try {
      invocation.err().write(OsText.encode(line + "\n"));
    } catch (IOException e) {
      // Nobody reads standard error any more; the exit status still tells.
    }
  }
}
