package dev.plinth.supervisor.cli;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.host.Visible;
import java.io.IOException;
import java.util.stream.Collectors;

/** What a subcommand is given for one run. */
record Context(Invocation invocation, Nest nest, Distribution distribution) {
  void warn(String message) {
    String shown = message.lines().map(Visible::line).collect(Collectors.joining("\n"));
    try {
      invocation.err().write(OsText.encode("plinth: " + shown + "\n"));
    } catch (IOException e) {
      // Nobody reads standard error any more; the exit status still tells.
    }
  }
}
