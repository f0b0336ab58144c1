package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.Digest;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.agents.hooks.AgentSettingsFiles;
import dev.plinth.supervisor.base.Json;
import java.nio.file.Path;
import java.util.List;

/**
 * Codex runs a hook only if it holds the hook's hash under the hook's path and position. Its flag
 * for skipping that would also run a project's hooks, which nobody has looked at.
 */
final class CodexHookTrust {
  private CodexHookTrust() {}

  /** Trusts Plinth's hook in the copy, and whatever the person has trusted in the real folder. */
  static List<String> arguments(Path real, Path copy) {
    Json states = new Json();
    String from = OsText.of(real) + "/";
    String to = OsText.of(copy) + "/";
    child(child(AgentSettingsFiles.toml(copy.resolve("config.toml")), "hooks"), "state")
        .fields()
        .forEach(
            (key, state) -> {
              if (key.startsWith(from) && state instanceof Json table) {
                states.put(to + key.substring(from.length()), table);
              }
            });
    List<Json> groups =
        child(AgentSettingsFiles.json(copy.resolve("hooks.json")), "hooks")
            .list("PreToolUse", Json.class);
    for (int group = 0; group < groups.size(); group++) {
      List<Json> handlers = groups.get(group).list("hooks", Json.class);
      for (int index = 0; index < handlers.size(); index++) {
        if (handlers.get(index).text("command").contains(" hook codex ")) {
          states.put(
              "%shooks.json:pre_tool_use:%d:%d".formatted(to, group, index),
              new Json().put("trusted_hash", hash(groups.get(group), handlers.get(index))));
        }
      }
    }
    return List.of("-c", "hooks.state=" + InlineToml.of(states));
  }

  /** Of compact JSON with its keys in order. */
  private static String hash(Json group, Json handler) {
    Json normal =
        new Json()
            .put("async", false)
            .put("command", handler.text("command"))
            .put("timeout", handler.number("timeout"))
            .put("type", "command");
    Json identity =
        new Json()
            .put("event_name", "pre_tool_use")
            .put("hooks", List.of(normal))
            .put("matcher", group.text("matcher"));
    return "sha256:" + Digest.of(identity.toString());
  }

  private static Json child(Json parent, String name) {
    return parent.fields().get(name) instanceof Json child ? child : new Json();
  }
}
