package dev.plinth.platform.bench;

import java.util.Locale;

/** Prints the figures as Markdown, each row as soon as it is known. */
final class Table {
  private Table() {}

  /** A median in milliseconds, and whose it is. It is NaN for a peer that is not installed. */
  record Figure(String name, double millis) {}

  static void head() {
    line("Work", "Plinth", "Beside", "Ratio", "Target", "Met");
    System.out.println("|---|--:|--:|--:|---|---|");
  }

  static void ratio(String work, double millis, Figure beside, double most) {
    double ratio = millis / beside.millis();
    String target = "at most " + format("%.2f×", most);
    if (Double.isNaN(ratio)) {
      line(work, time(millis), beside.name() + ": not installed", "", target, "");
    } else {
      line(work, time(millis), show(beside), format("%.2f×", ratio), target, met(ratio <= most));
    }
  }

  /** A comparison that has no target. */
  static void aside(String work, double millis, Figure beside) {
    if (!Double.isNaN(beside.millis())) {
      line(work, time(millis), show(beside), format("%.2f×", millis / beside.millis()), "", "");
    }
  }

  static void time(String work, double millis, int most) {
    line(work, time(millis), "", "", "at most " + most + " ms", met(millis <= most));
  }

  static void added(String work, double millis, Figure beside, int most) {
    double more = millis - beside.millis();
    String ratio = format("%.2f×", millis / beside.millis());
    line(
        work, time(millis), show(beside), ratio, "at most " + most + " ms more", met(more <= most));
  }

  static void notInstalled(String program) {
    line(program, "not installed", "", "", "", "");
  }

  static void memory(String work, long kibibytes, int mostMegabytes) {
    double megabytes = kibibytes * 1024 / 1e6;
    String target = "at most " + mostMegabytes + " MB";
    line(work, format("%.0f MB", megabytes), "", "", target, met(megabytes <= mostMegabytes));
  }

  static void size(String what, long kibibytes) {
    line(what, format("%.0f MB", kibibytes * 1024 / 1e6), "", "", "", "");
  }

  static void failure(String row) {
    line(row, "failed", "", "", "", met(false));
  }

  private static String show(Figure figure) {
    return figure.name() + ": " + time(figure.millis());
  }

  private static String time(double millis) {
    return millis >= 1000
        ? format("%.2f s", millis / 1000)
        : format(millis >= 100 ? "%.0f ms" : millis >= 1 ? "%.1f ms" : "%.2f ms", millis);
  }

  private static String met(boolean met) {
    return met ? "yes" : "**no**";
  }

  private static String format(String pattern, double value) {
    return String.format(Locale.ROOT, pattern, value);
  }

  private static void line(String... cells) {
    System.out.println("| " + String.join(" | ", cells) + " |");
  }
}
