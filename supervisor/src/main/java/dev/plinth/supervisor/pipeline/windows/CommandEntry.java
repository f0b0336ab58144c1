package dev.plinth.supervisor.pipeline.windows;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * One command of commands.toml.
 *
 * @param options parameter names, or patterns, each with its role
 */
record CommandEntry(
    String name,
    List<String> aliases,
    boolean safe,
    List<String> positions,
    Map<String, Role> options) {
  boolean has(Role role) {
    return options.containsValue(role)
        || positions.stream().anyMatch(position -> roleOf(position) == role);
  }

  Role roleOf(String position) {
    Role named = options.get(position);
    return named != null
        ? named
        : Role.valueOf(position.replace("...", "").toUpperCase(Locale.ROOT));
  }
}
