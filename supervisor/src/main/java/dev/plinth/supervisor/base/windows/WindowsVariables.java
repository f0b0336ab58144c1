package dev.plinth.supervisor.base.windows;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An environment whose names match in any letter case. */
public record WindowsVariables(Map<String, String> all) {
  private static final Pattern PUBLIC =
      Pattern.compile(
          "(?i)\\w*(HOME|PATH|DIR|PROFILE|APPDATA|DRIVE)|TE?MP|SystemRoot|Program(Data|Files(\\(x86\\))?)|PUBLIC|OS|(USER|COMPUTER)NAME");

  public WindowsVariables {
    Map<String, String> folded = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    folded.putAll(all);
    all = Collections.unmodifiableMap(folded);
  }

  public @Nullable String get(String name) {
    return all.get(name);
  }

  /** The value of a variable that names a place or the machine. Any other may hold a secret. */
  public @Nullable String publicValue(String name) {
    return PUBLIC.matcher(name).matches() ? get(name) : null;
  }

  public WindowsVariables with(String name, String value) {
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(all);
    changed.put(name, value);
    return new WindowsVariables(changed);
  }

  /** The entries of a list such as PATH, without their quotes. */
  public List<String> list(String name, String fallback) {
    return Stream.of(all.getOrDefault(name, fallback).replace("\"", "").split(";", -1))
        .filter(entry -> !entry.isBlank())
        .toList();
  }

  public String windowsDirectory() {
    return all.getOrDefault("SystemRoot", "C:\\Windows");
  }
}
