package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** opencode has plugins in place of hooks, so Plinth gets a file of its own. */
record PluginSetup(ShellText shell) implements HookSetup {
  private static final String MARK = "Written by `plinth install opencode`";

  @Override
  public String with(String text) throws IOException {
    if (!text.isBlank() && !text.contains(MARK)) {
      throw new IOException("it is a plugin that Plinth did not write");
    }
    try (InputStream in = PluginSetup.class.getResourceAsStream("opencode.js")) {
      return OsText.decode(Objects.requireNonNull(in).readAllBytes())
          .replace("@TOOLS@", AgentTools.names(Agent.OPENCODE))
          .replace("@PLINTH@", HookSetup.escape(shell.program()));
    }
  }

  @Override
  public String without(String text) {
    return text.contains(MARK) ? "" : text;
  }
}
