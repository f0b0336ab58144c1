package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.supervisor.agents.hooks.AgentSettings.Layer;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** opencode's {@code permission}, for the bash tool. The last rule that matches decides. */
final class OpencodeRules {
  /** By tool and pattern. As in opencode's merging, a key keeps the place where it first stood. */
  private final Map<String, Map<String, AgentRule>> merged = new LinkedHashMap<>();

  private final String home;

  private OpencodeRules(AgentSettings settings) {
    home = OsText.of(settings.home());
  }

  /**
   * The subagent has the name and the permissions of the calling agent, if the plugin knew them.
   */
  static List<AgentRule> read(AgentSettings settings, Json subagent) {
    List<Layer> layers = settings.layers();
    String usual = "build";
    for (Layer layer : layers) {
      usual = layer.get("default_agent") instanceof String named ? named : usual;
    }
    String name = subagent.text("name").isEmpty() ? usual : subagent.text("name");

    OpencodeRules global = new OpencodeRules(settings);
    OpencodeRules own = new OpencodeRules(settings);
    own.merge(new Layer("opencode's agent " + name, subagent), "permission");
    for (Layer layer : layers) {
      global.merge(layer, "permission");
      own.merge(layer, "agent", name, "permission");
    }
    List<AgentRule> rules = new ArrayList<>();
    for (OpencodeRules each : List.of(global, own)) {
      each.merged.values().forEach(patterns -> rules.addAll(patterns.values()));
    }
    Collections.reverse(rules);
    return rules;
  }

  private void merge(Layer layer, String... names) {
    members(layer.get(names))
        .forEach(
            (tool, value) -> {
              if (!Glob.matchesName(tool, "bash")) {
                return;
              }
              Map<String, AgentRule> rules =
                  merged.computeIfAbsent(tool, key -> new LinkedHashMap<>());
              if (!(value instanceof Json)) {
                rules.clear();
              }
              members(value)
                  .forEach((pattern, action) -> rules.put(pattern, rule(layer, pattern, action)));
            });
  }

  /** A lone action stands for every tool or command. */
  private static Map<String, Object> members(@Nullable Object value) {
    return value == null
        ? Map.of()
        : value instanceof Json json ? json.fields() : Map.of("*", value);
  }

  private AgentRule rule(Layer layer, String written, Object action) {
    if (!Set.<Object>of("allow", "ask", "deny").contains(action)) {
      throw layer.unusable("a permission is not allow, ask or deny");
    }
    String pattern = written.replaceFirst("^(~|\\$HOME)(?=/)", Matcher.quoteReplacement(home));
    return AgentRule.forCommands(
        "bash(" + written + ")",
        layer.source(),
        action.equals("deny") ? Verdict.DENY : Verdict.ALLOW,
        pattern.equals("*"),
        subject ->
            Glob.matchesName(pattern, subject.text())
                || (pattern.endsWith(" *") && Glob.matchesName(pattern, subject.text() + " ")));
  }
}
