package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.supervisor.agents.hooks.AgentRule.Subject;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.pipeline.bash.Analysis;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.FileUse;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules for commands in an agent's own settings. The agent applies them to the rewritten
 * command, which none matches, so Plinth applies them to the original.
 *
 * @param rules the first that matches decides
 */
record AgentRules(List<AgentRule> rules) {
  private static final BashReader READER = new BashReader();

  /** Throws {@link PlinthException} if a file cannot be read. */
  static AgentRules read(AgentSettings settings, HookPayload payload) {
    return new AgentRules(
        switch (settings.agent()) {
          case CLAUDE -> ClaudeRules.read(settings, payload.directory());
          case CODEX -> CodexRules.read(settings);
          case GEMINI -> GeminiRules.read(settings, payload.input());
          case OPENCODE -> OpencodeRules.read(settings, payload.subagent());
        });
  }

  /** The rule that denies some part of the command, or else one that asks; null if neither. */
  @Nullable AgentRule objection(Call call, Surroundings where) {
    if (rules.stream().allMatch(rule -> rule.verdict() == Verdict.ALLOW)) {
      return null;
    }
    Analysis analysis = READER.script(call.subject(), call.directory(), where);
    List<AgentRule> deciding = new ArrayList<>();
    Set<Subject> others = new LinkedHashSet<>(List.of(Subject.of(call.subject().strip())));
    for (CommandStep step : analysis.steps()) {
      if (!step.words().isEmpty()) {
        List<String> words = Word.texts(step.words());
        first(Subject.of(words)).forEach(deciding::add);
        others.add(Subject.of(step.toString()));
        others.addAll(spellings(words, OsText.of(where.home())));
      }
      others.addAll(files(step, Objects.requireNonNullElse(step.directory(), call.directory())));
    }
    if (!analysis.unclear().isEmpty()) {
      // What the reader could not follow may still run.
      for (String piece : call.subject().split("[;&|()`\\n]+", -1)) {
        others.add(Subject.of(piece.strip()));
      }
    }
    // A list of allowed commands need not name their other spellings.
    others.stream().flatMap(this::first).filter(rule -> !rule.catchAll()).forEach(deciding::add);
    return deciding.stream()
        .filter(rule -> rule.verdict() != Verdict.ALLOW)
        .min(Comparator.comparing(rule -> rule.verdict() != Verdict.DENY))
        .orElse(null);
  }

  private Stream<AgentRule> first(Subject subject) {
    return rules.stream().filter(rule -> rule.matches().test(subject)).limit(1);
  }

  private static List<Subject> spellings(List<String> words, String home) {
    List<Subject> subjects = new ArrayList<>();
    for (List<String> layer : Catalogue.layers(words)) {
      for (String name : List.of(home, "~", "$HOME")) {
        List<String> spelt = new ArrayList<>();
        for (String word : layer) {
          spelt.add(
              (word + "/").startsWith(home + "/") ? name + word.substring(home.length()) : word);
        }
        subjects.add(Subject.of(List.copyOf(spelt)));
        spelt.set(0, spelt.get(0).substring(spelt.get(0).lastIndexOf('/') + 1));
        subjects.add(Subject.of(spelt));
      }
    }
    return subjects;
  }

  private static List<Subject> files(CommandStep step, Path directory) {
    List<Subject> subjects = new ArrayList<>();
    for (FileUse use : step.files()) {
      if (use.kind() == FileUse.Kind.MENTION || !use.path().isFixed()) {
        continue;
      }
      for (boolean follow : List.of(false, true)) {
        Path path = READER.locate(use.path().text(), directory, follow);
        if (path != null) {
          Tool tool = use.changes() ? Tool.WRITE : Tool.READ;
          subjects.add(new Subject(tool, OsText.of(path), List.of()));
        }
      }
    }
    return subjects;
  }
}
