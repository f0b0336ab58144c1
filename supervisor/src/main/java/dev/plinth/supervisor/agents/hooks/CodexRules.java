package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.agents.hooks.AgentSettings.Layer;
import dev.plinth.supervisor.pipeline.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Codex's {@code forbidden} prefix rules. No other rule lifts them. */
final class CodexRules {
  private static final String FORBIDDEN = "forbidden";
  private static final Pattern PROGRAM = Pattern.compile("(?m)^(for|def|if) ");

  private CodexRules() {}

  static List<AgentRule> read(AgentSettings settings) {
    List<Path> folders = AgentSettings.within(List.of(settings.managed(), settings.own()), "rules");
    folders.addAll(AgentSettings.within(settings.project(), ".codex/rules"));
    List<AgentRule> rules = new ArrayList<>();
    for (Path folder : folders) {
      AgentSettingsFiles.list(folder, ".rules").forEach(file -> rules.addAll(starlark(file)));
    }
    Layer required = Layer.ofToml(settings.managed().resolve("requirements.toml"));
    for (Layer rule : required.tables("rules", "prefix_rules")) {
      if (FORBIDDEN.equals(rule.get("decision"))) {
        List<List<?>> pattern = new ArrayList<>();
        for (Layer word : rule.tables("pattern")) {
          pattern.add(word.list(String.class, word.get("token") == null ? "any_of" : "token"));
        }
        rules.add(forbidding(pattern, rule.source()));
      }
    }
    return rules;
  }

  private static List<AgentRule> starlark(Path file) {
    String text = AgentSettingsFiles.text(file);
    String source = OsText.of(file);
    if (!text.contains(FORBIDDEN) && PROGRAM.matcher(text).find()) {
      return List.of();
    }
    List<AgentRule> rules = new ArrayList<>();
    for (Map<String, Object> call : new StarlarkCalls(source, text).of("prefix_rule")) {
      if (FORBIDDEN.equals(call.getOrDefault("decision", call.get("1")))) {
        if (!(call.getOrDefault("pattern", call.get("0")) instanceof List<?> words)) {
          throw AgentSettingsFiles.unusable(source, "a rule's pattern is not a list");
        }
        List<List<?>> pattern = new ArrayList<>();
        words.forEach(word -> pattern.add(word instanceof List<?> any ? any : List.of(word)));
        rules.add(forbidding(pattern, source));
      }
    }
    return rules;
  }

  /** The pattern has the alternatives for each of a command's first words. */
  private static AgentRule forbidding(List<List<?>> pattern, String source) {
    String text =
        pattern.stream()
            .map(any -> any.stream().map(String::valueOf).collect(Collectors.joining("|")))
            .collect(Collectors.joining(" ", "prefix_rule(", ")"));
    return AgentRule.forCommands(
        text,
        source,
        Verdict.DENY,
        false,
        subject -> {
          List<String> words = subject.words();
          for (int i = 0; i < pattern.size(); i++) {
            if (i >= words.size() || !pattern.get(i).contains(words.get(i))) {
              return false;
            }
          }
          return true;
        });
  }
}
