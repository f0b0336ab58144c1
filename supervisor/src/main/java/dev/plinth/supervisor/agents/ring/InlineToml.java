package dev.plinth.supervisor.agents.ring;

import dev.plinth.supervisor.base.Json;
import java.util.stream.Collectors;

/** Writes tables, strings and booleans as Codex's {@code -c} takes them. */
final class InlineToml {
  private InlineToml() {}

  static String of(Object value) {
    if (value instanceof Json table) {
      return table.fields().entrySet().stream()
          .map(field -> of(field.getKey()) + "=" + of(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    // TOML writes strings and booleans as JSON does.
    String wrapped = new Json().put("", value).toString();
    return wrapped.substring("{\"\":".length(), wrapped.length() - 1);
  }
}
