package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.profiles.catalogue.Effect;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** The three tables of commands.toml. Names and aliases match in any letter case. */
enum WindowsCommands {
  CMD,
  POWERSHELL,
  PROGRAMS;

  @Nullable CommandEntry find(String name) {
    return entries().get(name);
  }

  Map<String, CommandEntry> entries() {
    return Objects.requireNonNull(Loaded.TABLES.get(this));
  }

  /** The most severe class whose patterns match the command, or the fallback. */
  static Effect effectOf(String line, Effect fallback) {
    String lower = line.toLowerCase(Locale.ROOT);
    return Loaded.EFFECTS.entrySet().stream()
        .filter(row -> row.getValue().matcher(lower).matches())
        .map(Map.Entry::getKey)
        .reduce(fallback, Effect::orGraver);
  }

  private static final class Loaded {
    static final Map<WindowsCommands, Map<String, CommandEntry>> TABLES =
        new EnumMap<>(WindowsCommands.class);
    static final Map<Effect, Pattern> EFFECTS = new EnumMap<>(Effect.class);

    static {
      try (InputStream data = WindowsCommands.class.getResourceAsStream("commands.toml")) {
        TomlParseResult toml = Toml.parse(Objects.requireNonNull(data));
        for (Effect effect : Effect.values()) {
          List<String> patterns = strings(toml, "effects." + effect.label());
          if (!patterns.isEmpty()) {
            EFFECTS.put(effect, Pattern.compile(String.join("|", patterns), Pattern.DOTALL));
          }
        }

        for (WindowsCommands table : values()) {
          Map<String, CommandEntry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          for (Map.Entry<String, Object> row :
              toml.getTableOrEmpty(table.name().toLowerCase(Locale.ROOT)).entrySet()) {
            CommandEntry entry = entry(row.getKey(), (TomlTable) row.getValue());
            entries.put(entry.name(), entry);
            entry.aliases().forEach(alias -> entries.put(alias, entry));
          }
          TABLES.put(table, entries);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private static CommandEntry entry(String name, TomlTable row) {
      Map<String, Role> options = new LinkedHashMap<>();
      for (Role role : Role.values()) {
        strings(row, role.name().toLowerCase(Locale.ROOT))
            .forEach(option -> options.put(option, role));
      }
      return new CommandEntry(
          name,
          strings(row, "aliases"),
          row.getBoolean("safe", () -> false),
          strings(row, "positions"),
          options);
    }

    private static List<String> strings(TomlTable row, String key) {
      return row.getArrayOrEmpty(key).toList().stream().map(Object::toString).toList();
    }
  }
}
