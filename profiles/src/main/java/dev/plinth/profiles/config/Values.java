package dev.plinth.profiles.config;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.PortRange;
import dev.plinth.profiles.Quantities;
import dev.plinth.profiles.Spelling;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.PathTemplates;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.rules.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/** Checks one TOML value against its key's type. */
public final class Values {
  private static final List<String> TIERS = List.of("auto", "full", "landlock", "mounts", "none");
  private static final Pattern VARIABLE_NAME = Pattern.compile("[\\w*?.()-]+");
  private static final Pattern LEADING_VARIABLE =
      Pattern.compile("\\$(\\w+|\\{\\w+\\})([/\\\\].*)?");
  private static final Pattern LATER_VARIABLE = Pattern.compile("/\\$[{A-Z]");

  private Values() {}

  /** A string, number or switch as a profile writes it. */
  public static String toToml(Object value) {
    if (value instanceof Number || value instanceof Boolean) {
      return value.toString();
    }
    if (value instanceof TomlArray list) {
      return list.toList().stream().map(Values::toToml).collect(Collectors.joining(", ", "[", "]"));
    }
    if (value instanceof TomlTable table) {
      return table.entrySet().stream()
          .map(
              entry -> Toml.joinKeyPath(List.of(entry.getKey())) + " = " + toToml(entry.getValue()))
          .collect(Collectors.joining(", ", "{ ", " }"));
    }
    StringBuilder quoted = new StringBuilder("\"");
    // Letters of every script stay as they are, so that people can read their own paths.
    value
        .toString()
        .codePoints()
        .forEach(
            point -> {
              String character = Character.toString(point);
              boolean plain = Character.isLetterOrDigit(point) || point == '\'';
              quoted.append(plain ? character : Toml.tomlEscape(character));
            });
    return quoted.append('"').toString();
  }

  /** The value, or one entry of a list, as {@link Profile} holds it. */
  static Object parse(Key key, Object raw) {
    return switch (key.type()) {
      case SWITCH -> as(Boolean.class, raw, "true or false");
      case MODE -> Mode.parse(text(raw));
      case TIER -> Spelling.choose("tier", text(raw), TIERS);
      case DURATION -> Quantities.duration(raw instanceof Long ? raw.toString() : text(raw));
      case SIZE -> Quantities.bytes(raw instanceof Long ? raw.toString() : text(raw));
      case COUNT -> number(raw, Integer.MAX_VALUE);
      case PORTS -> PortRange.parse(raw.toString());
      case ARGUMENTS -> arguments(raw);
      case ASSIGNMENTS -> checked(text(raw), Values::checkAssignment);
      case TOOLS -> Tool.parse(text(raw));
      case GUARANTEES -> guarantee(text(raw));
      case COMMANDS -> checked(text(raw), Words::split);
      case RULES -> checked(text(raw), Rule::parse);
      case CREDENTIALS ->
          CredentialEntry.parse(
              plain(as(TomlTable.class, raw, "a table that starts with [[credentials]]")));
      case HOSTS -> checked(text(raw), HostPattern::parse);
      case BRANCHES -> checked(text(raw), Values::checkBranch);
      case VARIABLES -> checked(text(raw), Values::checkVariable);
      case PATHS, PATTERNS -> checked(text(raw), path -> checkPath(key, path));
    };
  }

  private static void checkBranch(String pattern) {
    require(
        pattern.matches("(?!refs/)[^\\s~^:?\\[\\\\]+"),
        "expected a branch's short name, such as main or agent/*.");
  }

  private static Map<String, Object> plain(TomlTable table) {
    Map<String, Object> plain = new HashMap<>(table.toMap());
    plain.replaceAll((name, value) -> value instanceof TomlArray list ? list.toList() : value);
    return plain;
  }

  static String text(Object raw) {
    String text = as(String.class, raw, "text in quotes");
    require(!text.isBlank(), "it is empty. Give a value or remove it.");
    return text;
  }

  private static String checked(String text, Consumer<String> check) {
    check.accept(text);
    return text;
  }

  private static Guarantee guarantee(String text) {
    List<String> names =
        Stream.of(Guarantee.values()).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
    return Guarantee.valueOf(Spelling.choose("guarantee", text, names).toUpperCase(Locale.ROOT));
  }

  private static long number(Object raw, long most) {
    String expected = "a whole number from 1 to " + most;
    long number = as(Long.class, raw, expected);
    require(number >= 1 && number <= most, "expected " + expected + ".");
    return number;
  }

  private static List<String> arguments(Object raw) {
    String expected = "a program and its arguments, as in [\"notify-send\", \"Plinth\"]";
    return as(TomlArray.class, raw, expected).toList().stream()
        .map(word -> as(String.class, word, expected))
        .toList();
  }

  /** One variable of {@code environment.set} as the entry NAME=value. */
  static String assignment(String name, Object raw) {
    require(name.matches("[A-Za-z_]\\w*"), name + " is not a variable's name, such as CI.");
    return name + "=" + as(String.class, raw, "text in quotes for " + name);
  }

  private static void checkAssignment(String entry) {
    require(entry.indexOf('\0') < 0, "a variable cannot hold a NUL character.");
  }

  private static void checkVariable(String name) {
    require(
        VARIABLE_NAME.matcher(name).matches(),
        "expected a variable's name, such as NPM_TOKEN or AWS_*, with no $ and no value.");
  }

  private static void checkPath(Key key, String path) {
    require(
        path.chars().noneMatch(Character::isISOControl),
        "the path holds a control character. Put a Windows path in 'single quotes'.");
    require(
        !path.startsWith("~") || path.length() == 1 || "/\\".indexOf(path.charAt(1)) >= 0,
        "only ~ and ~/ stand for a home. Write another user's home in full.");
    require(
        (!path.startsWith("$") || LEADING_VARIABLE.matcher(path).matches())
            && !LATER_VARIABLE.matcher(path).find(),
        "a variable can only be the whole first part of a path, as in $XDG_CACHE_HOME/tool.");
    if (key.type() == Key.Type.PATHS) {
      require(
          !Glob.hasWildcard(path),
          "it takes no wildcards. Name the folder, which covers all that is in it.");
      return;
    }
    require(
        !Glob.hasWildcard(path.substring(0, path.lastIndexOf('/') + 1)) && !path.contains("**"),
        "only the last name may hold * or ?. A name with no slash matches at any depth.");
    require(
        key != Key.FLOOR || !PathTemplates.isName(path) || !Glob.hasWildcard(path),
        "a name on the floor takes no wildcards. Use a rule such as write(**/*.pem) in rules.deny.");
  }

  private static <T> T as(Class<T> type, Object raw, String expected) {
    require(type.isInstance(raw), "expected " + expected + ".");
    return type.cast(raw);
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new PlinthException(otherwise);
    }
  }
}
