package dev.plinth.supervisor.pipeline.bash;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Brace expansion, on a word in which a backslash precedes each quoted character. */
final class Braces {
  private static final Pattern RANGE =
      Pattern.compile("(-?[0-9]{1,9})\\.\\.(-?[0-9]{1,9})|([a-zA-Z])\\.\\.([a-zA-Z])");

  /** An open brace, with the offsets of itself and of the commas directly within it. */
  private record Group(List<Integer> cuts) {}

  private Braces() {}

  /** Expands the first group that closes. Empty if the word has none. */
  static List<String> expandOne(String word, int most) {
    Deque<Group> open = new ArrayDeque<>();
    for (int at = 0; at < word.length(); at++) {
      char c = word.charAt(at);
      if (c == '\\') {
        at++;
      } else if (c == '{') {
        open.push(new Group(new ArrayList<>(List.of(at))));
      } else if (c == ',' && !open.isEmpty()) {
        open.element().cuts.add(at);
      } else if (c == '}' && !open.isEmpty()) {
        List<Integer> cuts = open.pop().cuts;
        cuts.add(at);
        List<String> results = new ArrayList<>();
        for (String item : items(word, cuts, most)) {
          results.add(word.substring(0, cuts.get(0)) + item + word.substring(at + 1));
        }
        if (!results.isEmpty()) {
          return results;
        }
      }
    }
    return List.of();
  }

  private static List<String> items(String word, List<Integer> cuts, int most) {
    List<String> items = new ArrayList<>();
    if (cuts.size() > 2) {
      for (int i = 1; i < cuts.size() && i <= most; i++) {
        items.add(word.substring(cuts.get(i - 1) + 1, cuts.get(i)));
      }
      return items;
    }
    Matcher range = RANGE.matcher(word).region(cuts.get(0) + 1, cuts.get(1));
    if (range.matches()) {
      boolean numeric = range.group(1) != null;
      int from = numeric ? Integer.parseInt(range.group(1)) : range.group(3).charAt(0);
      int to = numeric ? Integer.parseInt(range.group(2)) : range.group(4).charAt(0);
      String format =
          numeric && range.group(1).matches("0.+")
              ? "%0" + range.group(1).length() + "d"
              : numeric ? "%d" : "%c";
      for (int i = 0; i <= Math.abs(to - from) && i < most; i++) {
        items.add(String.format(Locale.ROOT, format, from + i * Integer.signum(to - from)));
      }
    }
    return items;
  }
}
