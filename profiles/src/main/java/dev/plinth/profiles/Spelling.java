package dev.plinth.profiles;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds what a person probably meant. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 100;

  private Spelling() {}

  /** The choice whose {@code toString} is the text, else an error that lists them all. */
  public static <T> T choose(String what, String text, List<T> choices) {
    List<String> names = new ArrayList<>();
    for (T choice : choices) {
      if (choice.toString().equals(text)) {
        return choice;
      }
      names.add(choice.toString());
    }
    throw new PlinthException(
        "unknown %s \"%s\". Did you mean \"%s\"? The choices are %s."
            .formatted(what, text, nearest(text, names), String.join(", ", names)));
  }

  /** The candidate that is the fewest edits away. There must be one. */
  public static String nearest(String text, Collection<String> candidates) {
    String typed =
        text.substring(0, Math.min(text.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    return Collections.min(candidates, Comparator.comparingInt(name -> edits(typed, name)));
  }

  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
