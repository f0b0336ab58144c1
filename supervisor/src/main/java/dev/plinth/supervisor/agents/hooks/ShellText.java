package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.base.Distribution;
import java.util.regex.Pattern;

/** The text that agents' own shells run, uncontained. Nothing in it may come from a command. */
record ShellText(Distribution distribution) {
  /** Most commands cannot change directory, and those keep a short form in the agent's dialog. */
  private static final Pattern MAY_MOVE =
      Pattern.compile("\\b(cd|pushd|popd|source|eval)\\b|(?<![^\\s;&|({])\\.\\s");

  static boolean mayMove(String text) {
    return MAY_MOVE.matcher(text).find();
  }

  static void requirePosix() {
    if (HostSystem.WINDOWS.isCurrent()) {
      throw new PlinthException(
          "agents' hooks need a POSIX shell and containment. Run the agent and Plinth in WSL2.");
    }
  }

  String program() {
    return OsText.of(distribution.root().resolve("bin/plinth"));
  }

  /**
   * Agents run the call after any failure but status 2 with a message, so every one becomes that.
   */
  String hook(Agent agent) {
    // Agents expand $NAME in their settings, even between quotes.
    return "%s hook %s || { echo 'plinth: the hook failed, so the call is blocked.' >&2; exit 2; }"
        .formatted(Words.quoteForAnyShell(program()).replace("$", "$''"), agent.label());
  }

  String run(Agent agent, String id, Ticket ticket) {
    String plinth = Words.quoteForAnyShell(program());
    if (agent == Agent.GEMINI) {
      // Gemini takes a path or a -c that has been in any output for the model's, copied from there.
      return "plinth=%s; \"$plinth\" run --ticket %s -- %s"
          .formatted(plinth, id, Words.quoteForAnyShell(ticket.text()));
    }
    String run = plinth + " run --ticket " + id + " -c " + Words.quoteForAnyShell(ticket.text());
    if (!ticket.followed()) {
      return run;
    }
    // The directory is only ever one quoted word. A function named cd, or zsh's chpwd hooks, would
    // run code from that directory uncontained.
    return run
        + " && { unset -f cd || :; \\cd ${ZSH_VERSION:+-q} -- \"$(%s hook claude --directory-after %s)\" || :; } 2>/dev/null"
            .formatted(plinth, id);
  }
}
