package dev.plinth.supervisor.ledger;

import java.util.ArrayList;
import java.util.List;

/** Shares the rows of one screen among labelled lists. */
final class SummaryScreen {
  private static final int MAX_COLUMNS = 80;
  private static final String ROW = "%-15s %s";

  /** An item has a row for each of its lines. Only the first is cut to fit. */
  private record Section(String label, List<String> items) {}

  private final List<Section> sections = new ArrayList<>();

  void add(String label, List<String> items) {
    if (!items.isEmpty()) {
      sections.add(new Section(label, items));
    }
  }

  /** Each list gets an item in turn, for as long as there are rows. */
  List<String> lines(int rows) {
    int[] shown = new int[sections.size()];
    int left = rows - 1;
    for (int round = 0; round < rows; round++) {
      for (int i = 0; i < shown.length; i++) {
        List<String> items = sections.get(i).items();
        if (shown[i] == round && round < items.size() && height(items.get(round)) <= left) {
          left -= height(items.get(round));
          shown[i]++;
        }
      }
    }
    List<String> lines = new ArrayList<>();
    boolean more = false;
    for (int i = 0; i < shown.length; i++) {
      Section section = sections.get(i);
      int total = section.items().size();
      String label = section.label() + (shown[i] < total ? " (" + total + ")" : "");
      more |= shown[i] < total;
      for (String item : section.items().subList(0, shown[i])) {
        List<String> parts = item.lines().toList();
        lines.add(cut(ROW.formatted(label, parts.get(0))));
        parts.stream().skip(1).forEach(part -> lines.add(ROW.formatted("", "  " + part)));
        label = "";
      }
    }
    if (more) {
      lines.add("A number in brackets counts a list that is cut short. --json has all of it.");
    }
    return lines;
  }

  private static int height(String item) {
    return (int) item.lines().count();
  }

  /** From the middle, since a line ends in its counts, rule or status. */
  private static String cut(String line) {
    if (line.codePointCount(0, line.length()) <= MAX_COLUMNS) {
      return line;
    }
    int tail = 30;
    return line.substring(0, line.offsetByCodePoints(0, MAX_COLUMNS - tail - 3))
        + "..."
        + line.substring(line.offsetByCodePoints(line.length(), -tail));
  }
}
