package dev.plinth.supervisor.agents.hooks;

import com.fasterxml.jackson.core.JsonToken;
import dev.plinth.supervisor.agents.hooks.JsonText.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A hook in JSON settings, which all have one shape: hooks, event, groups, handlers. */
record SettingsSetup(Agent agent, ShellText shell) implements HookSetup {
  private static final String BOM = "\uFEFF";
  private static final String HOOKS = "hooks";

  /** One of Plinth's handlers, with what holds it. */
  private record Found(Node groups, Node group, Node handlers, Node handler) {}

  @Override
  public String with(String text) throws IOException {
    if (agent == Agent.CODEX && text.startsWith(BOM)) {
      throw new IOException("it starts with a byte order mark, which Codex does not accept");
    }
    JsonText json = parse(text);
    List<Found> found = find(json);
    if (found.size() == 1 && isCurrent(found.get(0))) {
      return text;
    }
    json = withoutHandlers(json);
    if (json.root().get(HOOKS) == null) {
      json = json.append(json.root(), "\"hooks\": {}");
    }
    Node hooks = member(json.root(), HOOKS, JsonToken.START_OBJECT);
    if (hooks.get(agent.event()) == null) {
      json = json.append(hooks, "\"" + agent.event() + "\": []");
      hooks = member(json.root(), HOOKS, JsonToken.START_OBJECT);
    }
    return bom(text) + json.append(member(hooks, agent.event(), JsonToken.START_ARRAY), group());
  }

  @Override
  public String without(String text) throws IOException {
    JsonText json = parse(text);
    if (find(json).isEmpty()) {
      return text;
    }
    json = withoutHandlers(json);
    Node hooks = member(json.root(), HOOKS, JsonToken.START_OBJECT);
    Node groups = member(hooks, agent.event(), JsonToken.START_ARRAY);
    if (json.isBlank(groups)) {
      json = json.remove(hooks, groups);
      hooks = member(json.root(), HOOKS, JsonToken.START_OBJECT);
    }
    return bom(text) + (json.isBlank(hooks) ? json.remove(json.root(), hooks) : json);
  }

  @Override
  public @Nullable String disablingSetting(String text) throws IOException {
    Node root = parse(text).root();
    for (String section : List.of("hooksConfig", HOOKS)) {
      Node settings = root.get(section);
      if (settings != null && settings.text("enabled").equals("false")) {
        return section + ".enabled";
      }
    }
    return root.text("disableAllHooks").equals("true") ? "disableAllHooks" : null;
  }

  private String group() {
    String more =
        switch (agent) {
          case CLAUDE -> "\"timeout\": 120,\n      \"onFailure\": \"block\"";
          case GEMINI -> "\"timeout\": 120000";
          default -> "\"timeout\": 120";
        };
    return """
        {
          "matcher": "%s",
          "hooks": [
            {
              "type": "command",
              "command": "%s",
              %s
            }
          ]
        }"""
        .formatted(matcher(), HookSetup.escape(shell.hook(agent)), more);
  }

  /** Gemini searches for the pattern anywhere in a name. The others take a list of whole names. */
  private String matcher() {
    return agent == Agent.GEMINI ? "^(" + AgentTools.names(agent) + ")$" : AgentTools.names(agent);
  }

  private boolean isCurrent(Found found) {
    return found.group().text("matcher").equals(matcher())
        && found.handler().text("type").equals("command")
        && found.handler().text("command").equals(shell.hook(agent))
        && !found.handler().text("async").equals("true");
  }

  private JsonText withoutHandlers(JsonText json) throws IOException {
    for (List<Found> all = find(json); !all.isEmpty(); all = find(json)) {
      Found found = all.get(0);
      json =
          found.handlers().children().size() == 1
              ? json.remove(found.groups(), found.group())
              : json.remove(found.handlers(), found.handler());
    }
    return json;
  }

  private List<Found> find(JsonText json) {
    Pattern ours = Pattern.compile("(^|[/'\"])plinth['\"]? hook " + agent.label() + "\\b");
    Node hooks = json.root().get(HOOKS);
    Node groups = hooks == null ? null : hooks.get(agent.event());
    List<Found> found = new ArrayList<>();
    if (groups == null) {
      return found;
    }
    for (Node group : groups.children()) {
      Node handlers = group.get(HOOKS);
      if (handlers != null) {
        handlers.children().stream()
            .filter(handler -> ours.matcher(handler.text("command")).find())
            .forEach(handler -> found.add(new Found(groups, group, handlers, handler)));
      }
    }
    return found;
  }

  /** Only Gemini reads comments. Another agent would skip the whole file, and the hook with it. */
  private JsonText parse(String text) throws IOException {
    String body = text.substring(bom(text).length());
    return new JsonText(body.isBlank() ? "{}\n" : body, agent == Agent.GEMINI);
  }

  private static String bom(String text) {
    return text.startsWith(BOM) ? BOM : "";
  }

  private static Node member(Node parent, String name, JsonToken kind) throws IOException {
    Node member = parent.get(name);
    if (member == null || member.kind() != kind) {
      throw new IOException(
          "\"%s\" is not %s"
              .formatted(name, kind == JsonToken.START_ARRAY ? "a list" : "an object"));
    }
    return member;
  }
}
