package dev.plinth.supervisor.agents.hooks;

import dev.plinth.supervisor.agents.hooks.AgentRule.Subject;
import dev.plinth.supervisor.agents.hooks.AgentSettings.Layer;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gemini CLI's policies and excluded tools. The matching rule of highest priority decides. */
final class GeminiRules {
  private static final Set<String> SHELL = Set.of("run_shell_command", "ShellTool", "*");
  private static final Pattern EXCLUDED =
      Pattern.compile("(?s)(?:run_shell_command|ShellTool)\\((.+)\\)");

  // Gemini's tiers, each with room for priorities up to 999.
  private static final int WORKSPACE = 3000;
  private static final int USER = 4000;
  private static final int EXCLUSIONS = 4400;
  private static final int ADMIN = 5000;

  private record Ranked(long priority, AgentRule rule) {}

  private final Json input;
  private final List<Ranked> ranked = new ArrayList<>();

  private GeminiRules(Json input) {
    this.input = input;
  }

  static List<AgentRule> read(AgentSettings settings, Json input) {
    GeminiRules rules = new GeminiRules(input);
    rules.addPolicies(settings.start().resolve(".gemini/policies"), WORKSPACE);
    rules.addPolicies(settings.own().resolve("policies"), USER);
    rules.addPolicies(settings.managed().resolve("policies"), ADMIN);
    for (Layer layer : settings.layers()) {
      for (String path : layer.list(String.class, "policyPaths")) {
        rules.addPolicies(settings.locate(path), USER);
      }
      for (String path : layer.list(String.class, "adminPolicyPaths")) {
        rules.addPolicies(settings.locate(path), ADMIN);
      }
      rules.addExclusions(layer, layer.list(String.class, "tools", "exclude"));
      rules.addExclusions(layer, layer.list(String.class, "excludeTools"));
    }
    return rules.ranked.stream()
        .sorted(
            Comparator.comparingLong((Ranked each) -> -each.priority())
                .thenComparing(each -> each.rule().verdict() != Verdict.DENY))
        .map(Ranked::rule)
        .toList();
  }

  private void addExclusions(Layer layer, List<String> tools) {
    for (String tool : tools) {
      Matcher excluded = EXCLUDED.matcher(tool);
      if (excluded.matches()) {
        Predicate<Subject> matches = startsWith(List.of(excluded.group(1)));
        AgentRule rule = AgentRule.forCommands(tool, layer.source(), Verdict.DENY, false, matches);
        ranked.add(new Ranked(EXCLUSIONS, rule));
      }
    }
  }

  private void addPolicies(Path place, int tier) {
    for (Path file :
        Files.isRegularFile(place) ? List.of(place) : AgentSettingsFiles.list(place, ".toml")) {
      Layer.ofToml(file).tables("rule").forEach(rule -> add(rule, tier));
    }
  }

  private void add(Layer rule, int tier) {
    List<String> tools = rule.list(String.class, "toolName");
    if (rule.get("mcpName") != null
        || (!tools.isEmpty() && tools.stream().noneMatch(SHELL::contains))) {
      return;
    }
    String decision = rule.json().text("decision");
    if (!Set.of("allow", "deny", "ask_user").contains(decision)) {
      throw rule.unusable("a rule's decision is not allow, deny or ask_user");
    }
    List<String> prefixes = rule.list(String.class, "commandPrefix");
    String command = rule.json().text("commandRegex");
    String arguments = rule.json().text("argsPattern");
    String text = String.join("|", prefixes) + command + arguments;
    boolean denies = decision.equals("deny");
    // The hook is not told the mode or the subagent. So a rule with such a condition lifts nothing,
    // and denies always, unless Gemini can apply it without seeing the command.
    List<String> modes = rule.list(String.class, "modes");
    boolean conditional =
        (!modes.isEmpty() && !modes.containsAll(List.of("default", "autoEdit", "yolo")))
            || Stream.of("interactive", "subagent", "toolAnnotations")
                .anyMatch(name -> rule.get(name) != null);
    if (conditional && (!denies || text.isEmpty() || modes.equals(List.of("plan")))) {
      return;
    }
    Predicate<Subject> matches =
        prefixes.isEmpty()
            ? finds(command.isEmpty() ? arguments : "\\x00\"command\":\"(?:" + command + ")", rule)
            : startsWith(prefixes);
    ranked.add(
        new Ranked(
            tier + rule.json().number("priority"),
            AgentRule.forCommands(
                "run_shell_command(" + text + ")",
                rule.source(),
                denies ? Verdict.DENY : Verdict.ALLOW,
                text.isEmpty(),
                matches)));
  }

  private static Predicate<Subject> startsWith(List<String> prefixes) {
    return subject ->
        prefixes.stream()
            .anyMatch(prefix -> (subject.text() + " ").startsWith(prefix.strip() + " "));
  }

  private Predicate<Subject> finds(String regex, Layer rule) {
    try {
      Pattern pattern = Pattern.compile(regex);
      return subject -> pattern.matcher(arguments(subject.text())).find();
    } catch (PatternSyntaxException e) {
      throw rule.unusable("a rule's pattern is not valid: " + e.getDescription());
    }
  }

  /** The call as Gemini shows it to a pattern: sorted JSON, with each member between NULs. */
  private String arguments(String command) {
    Map<String, Object> members = new TreeMap<>(input.fields());
    members.put("command", command);
    return members.entrySet().stream()
        .map(member -> new Json().put(member.getKey(), member.getValue()).toString())
        .map(json -> "\0" + json.substring(1, json.length() - 1) + "\0")
        .collect(Collectors.joining(",", "{", "}"));
  }
}
