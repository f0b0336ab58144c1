package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.hooks.Agent;
import java.util.ArrayList;
import java.util.List;

/** What Plinth must know of the arguments that the person gives to an agent. */
public record AgentArguments(Agent agent, List<String> words) {
  /** The folders that the agent is told to work in as well, as they were typed. */
  List<String> addedDirectories() {
    String option = AgentDescription.of(agent).directoryOption();
    List<String> values = option.isEmpty() ? List.of() : valuesOf(option, agent != Agent.CODEX);
    return agent == Agent.GEMINI
        ? values.stream().flatMap(value -> List.of(value.split(",")).stream()).toList()
        : values;
  }

  /** Whether the agent may show a dialog of its own and run its hook. */
  boolean allowsDialog() {
    return options().stream().noneMatch(List.of("-p", "--print", "--bare")::contains);
  }

  /** Whether Claude Code shows nothing of its tool calls, on a screen or to a program. */
  boolean printsOnlyAnswer() {
    return options().stream().anyMatch(List.of("-p", "--print")::contains)
        && !options().contains("--verbose")
        && !valuesOf("--output-format", false).contains("stream-json");
  }

  /** Codex would put the worktree in its private copy, and write a file of its own in .git. */
  void refuseOwnWorktree() {
    if (agent == Agent.CODEX && options().contains("--worktree")) {
      throw new PlinthException(
          "Codex's --worktree writes into .git, which the floor closes, so nothing ran. Make a"
              + " worktree with `git worktree add DIR`, and start `plinth agent codex` there.");
    }
  }

  /** Codex's sandbox cannot start inside Plinth's, and its flag outranks every setting. */
  void refuseOwnSandbox() {
    List<String> wanted = new ArrayList<>(valuesOf("--sandbox", false));
    wanted.addAll(valuesOf("-s", false));
    if (agent == Agent.CODEX && !wanted.stream().allMatch("danger-full-access"::equals)) {
      throw new PlinthException(
          "Codex's own sandbox cannot start inside Plinth's, so nothing ran. Leave out --sandbox;"
              + " `plinth agent --mode plan codex` is read-only.");
    }
  }

  private List<String> options() {
    return words.contains("--") ? words.subList(0, words.indexOf("--")) : words;
  }

  private List<String> valuesOf(String option, boolean takesSeveral) {
    List<String> values = new ArrayList<>();
    boolean taking = false;
    for (String word : options()) {
      if (word.startsWith(option + "=")) {
        values.add(word.substring(option.length() + 1));
      }
      if (word.startsWith("-")) {
        taking = word.equals(option);
      } else if (taking) {
        values.add(word);
        taking = takesSeveral;
      }
    }
    return values;
  }
}
