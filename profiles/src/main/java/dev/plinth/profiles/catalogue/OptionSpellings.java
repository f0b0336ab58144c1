package dev.plinth.profiles.catalogue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The ways to write the options of one program, or of one of its subcommands. */
final class OptionSpellings {
  private static final int SHORTEST_ABBREVIATION = "--x".length();

  private final Map<String, List<String>> synonyms = new HashMap<>();
  private final Map<String, List<String>> combined = new HashMap<>();
  private final boolean listed;

  /** Takes the program's lines of the catalogue's section {@code spellings}. */
  OptionSpellings(List<List<String>> lines, String subcommand) {
    listed = !lines.isEmpty();
    for (List<String> line : lines) {
      boolean general = line.get(0).startsWith("-");
      if (general || CommandPattern.alternatives(line.get(0)).contains(subcommand)) {
        line.subList(general ? 0 : 1, line.size()).forEach(this::add);
      }
    }
  }

  private void add(String term) {
    int equals = term.indexOf('=');
    if (equals > 0) {
      combined.put(term.substring(0, equals), List.of(term.substring(equals + 1).split(",", -1)));
    } else {
      List<String> names = CommandPattern.alternatives(term);
      names.forEach(name -> synonyms.put(name, names));
    }
  }

  /** Whether the program is known to bundle short options and to take abbreviated long ones. */
  boolean isListed() {
    return listed;
  }

  /** The options that this one stands for, as {@code -D} does for {@code -d} and {@code -f}. */
  List<String> partsOf(String name) {
    return combined.getOrDefault(name, List.of(name));
  }

  /** Every way to write the option. A last {@code *} in its name keeps its meaning. */
  Set<String> of(String name) {
    Set<String> all = new LinkedHashSet<>(List.of(name));
    String plain = name.endsWith("*") ? name.substring(0, name.length() - 1) : name;
    List<String> names = new ArrayList<>(synonyms.getOrDefault(plain, List.of(plain)));
    all.addAll(names);
    for (String whole : names) {
      for (int end = SHORTEST_ABBREVIATION; listed && end < whole.length(); end++) {
        String start = whole.substring(0, end);
        if (whole.startsWith("--") && !synonyms.containsKey(start)) {
          all.add(start);
        }
      }
    }
    return all;
  }
}
