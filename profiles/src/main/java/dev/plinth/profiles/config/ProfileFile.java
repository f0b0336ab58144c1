package dev.plinth.profiles.config;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Spelling;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** The settings of one TOML text. Only this class and {@link Values} load the parser. */
final class ProfileFile {
  private static final long VERSION = 1;
  private static final int DEEPEST_NESTING = 8;
  private static final Map<String, Key> KEYS =
      Stream.of(Key.values()).collect(Collectors.toMap(Key::toString, key -> key));

  final List<Setting> settings = new ArrayList<>();

  /** The keys that are present, which an empty list also is. */
  final Set<Key> keys = EnumSet.noneOf(Key.class);

  final List<Parent> parents = new ArrayList<>();

  private final String label;
  private final Setting.Layer layer;

  /** What {@code extends} names, and where. */
  record Parent(String reference, String source) {}

  ProfileFile(String text, String label, Setting.Layer layer) {
    this.label = label;
    this.layer = layer;
    if (text.codePoints().anyMatch(point -> point == 0 || OsText.isEscapedByte(point))) {
      throw new PlinthException(label + " is not UTF-8 text. Save it as UTF-8.");
    }
    TomlParseResult toml =
        Toml.parse(
            text.startsWith("\uFEFF") ? text.substring(1) : text,
            TomlParseOptions.sourceless().withMaxNestingDepth(DEEPEST_NESTING));
    if (toml.hasErrors()) {
      TomlParseError error = toml.errors().get(0);
      throw new PlinthException(
          source(error.position()) + ": not valid TOML: " + error.getMessage());
    }
    // First, because a newer format's keys would otherwise be reported as misspelt.
    Object version = toml.get("version");
    if (version != null && !version.equals(VERSION)) {
      throw new PlinthException(
          "%s: this Plinth reads profiles of version = %d only. Upgrade Plinth, or correct the version."
              .formatted(source(toml.inputPositionOf("version")), VERSION));
    }
    readTable(toml, "");
  }

  private void readTable(TomlTable table, String prefix) {
    for (Map.Entry<String, Object> entry : table.entrySet()) {
      String name = prefix + Toml.joinKeyPath(List.of(entry.getKey()));
      String source = source(table.inputPositionOf(List.of(entry.getKey())));
      Object raw = entry.getValue();
      Key key = KEYS.get(name);
      if (key != null) {
        read(key, raw, source);
      } else if (name.equals("extends")) {
        for (Object each : raw instanceof TomlArray list ? list.toList() : List.of(raw)) {
          parents.add(new Parent(at(source, name, () -> Values.text(each)), source));
        }
      } else if (raw instanceof TomlTable inner && sections().contains(name)) {
        readTable(inner, name + ".");
      } else if (!name.equals("version")) {
        throw new PlinthException(source + ": " + unknown(name, raw));
      }
    }
  }

  private void read(Key key, Object raw, String source) {
    keys.add(key);
    if (!key.type().isList()) {
      add(key, raw, source);
    } else if (key.type() == Key.Type.ASSIGNMENTS) {
      if (!(raw instanceof TomlTable table)) {
        throw new PlinthException(
            source + ": " + key + ": expected a table, as in { CI = \"1\" }.");
      }
      for (Map.Entry<String, Object> entry : table.entrySet()) {
        String line = source(table.inputPositionOf(List.of(entry.getKey())));
        Supplier<String> parse = () -> Values.assignment(entry.getKey(), entry.getValue());
        add(key, at(line, key.toString(), parse), line);
      }
    } else if (raw instanceof TomlArray list) {
      for (int i = 0; i < list.size(); i++) {
        add(key, list.get(i), source(list.inputPositionOf(i)));
      }
      if (key == Key.READ && list.isEmpty()) {
        add(key, ".", source);
      }
    } else if (key == Key.CREDENTIALS) {
      throw new PlinthException(source + ": start each credential with the line [[credentials]].");
    } else {
      throw new PlinthException(source + ": " + key + ": expected a list in [brackets].");
    }
  }

  private void add(Key key, Object raw, String source) {
    Object value = at(source, key.toString(), () -> Values.parse(key, raw));
    settings.add(new Setting(key, value, Values.toToml(raw), layer, source));
  }

  private static <T> T at(String source, String name, Supplier<T> parse) {
    try {
      return parse.get();
    } catch (PlinthException e) {
      throw new PlinthException(source + ": " + name + ": " + e.getMessage(), e);
    }
  }

  private static String unknown(String name, Object raw) {
    if (sections().contains(name)) {
      return name + " is a table. Start it with the line [" + name + "].";
    }
    if (raw instanceof TomlTable && !name.contains(".")) {
      return "unknown table [%s]. Did you mean [%s]?"
          .formatted(name, Spelling.nearest(name, sections()));
    }
    Set<String> valid = new TreeSet<>(KEYS.keySet());
    valid.addAll(List.of("extends", "version"));
    // A right name in the wrong table is likelier than a slip of many letters.
    String nearest = Spelling.nearest(name, valid);
    List<String> misplaced = valid.stream().filter(each -> last(each).equals(last(name))).toList();
    String meant = misplaced.isEmpty() ? nearest : Spelling.nearest(name, misplaced);
    return "unknown key %s. Did you mean %s%s?"
        .formatted(
            name,
            meant,
            name.contains(".") && !meant.contains(".") ? ", above the first table" : "");
  }

  private static String last(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }

  private static Set<String> sections() {
    return KEYS.keySet().stream()
        .filter(name -> name.contains("."))
        .map(name -> name.substring(0, name.indexOf('.')))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private String source(@Nullable TomlPosition position) {
    return position == null || label.startsWith("built-in ")
        ? label
        : label + ":" + position.line();
  }
}
