package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Stage;
import dev.plinth.supervisor.pipeline.TemporaryAccess;
import dev.plinth.supervisor.pipeline.Verdict;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A rule in an agent's own settings.
 *
 * @param catchAll whether it is what holds for every command that no other rule names
 */
record AgentRule(
    String text, String source, Verdict verdict, boolean catchAll, Predicate<Subject> matches) {
  /**
   * One spelling of a command, or a file that it names.
   *
   * @param words empty unless it is a command
   */
  record Subject(Tool tool, String text, List<String> words) {
    static Subject of(String line) {
      return new Subject(Tool.SH, line, List.of(line.split("\\s+", -1)));
    }

    static Subject of(List<String> words) {
      return new Subject(Tool.SH, String.join(" ", words), words);
    }
  }

  /** What Plinth decided about a command, overruled by this rule. */
  Decision refusal(Decision made) {
    return new Decision(
        Verdict.DENY,
        Stage.DENY,
        "agent." + text,
        verdict == Verdict.DENY
            ? "the agent's own settings deny it, in " + source
            : "the agent's own settings ask about it, in "
                + source
                + ", and this mode has no dialog",
        "Do without it, or ask the person to change the rule.",
        made.effect(),
        made.shown(),
        List.of(),
        new TemporaryAccess(List.of(), List.of(), List.of()),
        Set.of(),
        List.of());
  }

  static AgentRule forCommands(
      String text, String source, Verdict verdict, boolean catchAll, Predicate<Subject> matches) {
    return new AgentRule(
        text, source, verdict, catchAll, each -> each.tool() == Tool.SH && matches.test(each));
  }
}
