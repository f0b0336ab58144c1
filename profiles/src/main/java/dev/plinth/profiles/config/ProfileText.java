package dev.plinth.profiles.config;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes settings as TOML that loads again. */
public final class ProfileText {
  private ProfileText() {}

  /** The effective profile, each entry with its source, and the defaults of what is not set. */
  public static String withSources(Profile profile) {
    List<Setting> settings = new ArrayList<>();
    for (Key key : Key.values()) {
      List<Setting> set = profile.settings(key);
      Object unset = unsetValue(key);
      settings.addAll(
          set.isEmpty() && unset != null ? List.of(setting(key, unset, "built-in default")) : set);
    }
    return write(settings, true);
  }

  /** The settings in tables, with a setting's source as its comment if asked for. */
  public static String write(List<Setting> settings, boolean sources) {
    StringBuilder text = new StringBuilder();
    String table = "";
    for (Key key : Key.values()) {
      List<String> lines = new ArrayList<>();
      Map<String, String> assignments = new LinkedHashMap<>();
      for (Setting setting : settings) {
        if (setting.key() == key) {
          // A line break in a file's name must not end the comment.
          String comment = sources ? "  # " + setting.source().replaceAll("\\p{Cc}", "?") : "";
          lines.add(setting.text() + (key.type().isList() ? "," : "") + comment);
          if (key.type() == Key.Type.ASSIGNMENTS) {
            String[] parts = setting.value().toString().split("=", 2);
            assignments.put(parts[0], Values.toToml(parts[1]) + comment);
          }
        }
      }
      if (lines.isEmpty()) {
        continue;
      }
      int dot = key.toString().indexOf('.');
      if (dot >= 0 && !table.equals(key.toString().substring(0, dot))) {
        table = key.toString().substring(0, dot);
        text.append(text.isEmpty() ? "[" : "\n[").append(table).append("]\n");
      }
      String value =
          key.type().isList() ? "[\n  " + String.join("\n  ", lines) + "\n]" : lines.get(0);
      String name = key.toString().substring(dot + 1);
      if (assignments.isEmpty()) {
        text.append(name).append(" = ").append(value).append('\n');
      }
      assignments.forEach(
          (variable, line) -> text.append(name + "." + variable + " = " + line + "\n"));
    }
    return text.toString();
  }

  /** A setting that is in no file yet, as the person's own. Throws if no file could hold it. */
  public static Setting setting(Key key, Object raw, String source) {
    return new Setting(key, Values.parse(key, raw), Values.toToml(raw), Setting.Layer.FLAG, source);
  }

  private static @Nullable Object unsetValue(Key key) {
    return switch (key) {
      case MODE -> Profile.DEFAULT.mode().label();
      case TIER -> Profile.DEFAULT.linuxTier();
      case PROMPT_EXPIRY -> Profile.DEFAULT.promptExpiry().toMinutes() + "m";
      default -> key.type() == Key.Type.SWITCH ? false : null;
    };
  }
}
