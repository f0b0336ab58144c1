package dev.plinth.profiles.config;

import dev.plinth.profiles.PortRange;
import dev.plinth.profiles.Setting;
import java.util.List;
import org.tomlj.MutableTomlArray;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;

/** Adds entries to the lists of a profile's text, and keeps its comments and layout. */
public final class ProfileEdit {
  private static final String BOM = "\uFEFF";

  private ProfileEdit() {}

  /**
   * The text with the entries that it lacks.
   *
   * @throws PlinthException if the text is no valid profile
   */
  public static String adding(String text, String label, List<Setting> entries) {
    List<Setting> present = new ProfileFile(text, label, Setting.Layer.USER).settings;
    List<Setting> missing =
        entries.stream().filter(entry -> present.stream().noneMatch(entry::sameAs)).toList();
    if (missing.isEmpty()) {
      return text;
    }
    String mark = text.startsWith(BOM) ? BOM : "";
    TomlParseResult toml = Toml.parse(text.substring(mark.length()));
    for (Setting entry : missing) {
      MutableTomlArray list = toml.getOrCreateArray(entry.key().toString());
      boolean onePort = entry.value() instanceof PortRange ports && ports.first() == ports.last();
      String value = entry.value().toString();
      list.add(onePort ? Long.valueOf(value) : value);
    }
    return mark + toml.toToml();
  }
}
