package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.supervisor.agents.hooks.AgentRule.Subject;
import dev.plinth.supervisor.agents.hooks.AgentSettings.Layer;
import dev.plinth.supervisor.pipeline.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Claude Code's {@code permissions.deny} and {@code permissions.ask}. No allow rule lifts them. */
final class ClaudeRules {
  private static final Pattern RULE = Pattern.compile("(?s)(Bash|Read|Edit)\\((.+)\\)");

  private ClaudeRules() {}

  static List<AgentRule> read(AgentSettings settings, Path current) {
    List<Layer> layers = settings.layers();
    List<AgentRule> rules = new ArrayList<>();
    for (Verdict verdict : List.of(Verdict.DENY, Verdict.ASK)) {
      for (Layer layer : layers) {
        List<String> texts = layer.list(String.class, "permissions", verdict.label());
        for (int i = 0; i < texts.size(); i++) {
          // A rule for a whole tool still holds for the rewritten command.
          Matcher rule = RULE.matcher(texts.get(i).strip());
          if (!rule.matches() || rule.group(2).isBlank()) {
            continue;
          }
          if (rule.group(1).equals("Bash")) {
            Predicate<Subject> matches = command(rule.group(2).strip());
            rules.add(AgentRule.forCommands(rule.group(), layer.source(), verdict, false, matches));
          } else if (verdict == Verdict.DENY && !rule.group(2).startsWith("!")) {
            Predicate<Subject> matches = file(rule, settings, current);
            for (String later : texts.subList(i + 1, texts.size())) {
              Matcher exception = RULE.matcher(later.replace("(!", "("));
              if (later.startsWith(rule.group(1) + "(!") && exception.matches()) {
                matches = matches.and(file(exception, settings, current).negate());
              }
            }
            rules.add(new AgentRule(rule.group(), layer.source(), verdict, false, matches));
          }
        }
      }
    }
    return rules;
  }

  private static Predicate<Subject> command(String written) {
    String pattern = written.replaceAll("\\\\([()\\\\])", "$1").replaceFirst(":\\*$", " *");
    return subject ->
        Glob.matches(pattern, subject.text())
            || (pattern.endsWith(" *") && Glob.matches(pattern, subject.text() + " "));
  }

  /** Claude Code holds the files that a command names to its rules for reading and editing. */
  private static Predicate<Subject> file(Matcher rule, AgentSettings settings, Path current) {
    boolean reading = rule.group(1).equals("Read");
    String written = rule.group(2).strip().replaceAll("\\[[^]]{1,40}]", "?");
    boolean rooted = written.startsWith("/") && !written.startsWith("//");
    String pattern = rooted ? "." + written : written.replaceFirst("^(\\./(?=.)|/(?=/))", "");
    Rule paths = Rule.parse("read(" + pattern + ")");
    List<String> bases =
        Stream.of(settings.start(), rooted ? settings.own() : current)
            .map(base -> OsText.of(LinkResolver.resolve(base)))
            .toList();
    String home = OsText.of(settings.home());
    return subject ->
        subject.tool() == (reading ? Tool.READ : Tool.WRITE)
            && bases.stream()
                .anyMatch(base -> paths.matchesPath(subject.text(), base, home, false));
  }
}
