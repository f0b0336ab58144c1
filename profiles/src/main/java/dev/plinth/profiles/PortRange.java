package dev.plinth.profiles;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** An entry of {@code network.listen}: one port, or all from the first to the last. */
public record PortRange(int first, int last) {
  /** Some backends open every port of a range before each command. */
  private static final int MAX_PORTS = 1024;

  private static final Pattern FORM = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");

  /** Reads {@code 3000} or {@code 5173-5180}. */
  public static PortRange parse(String text) {
    Matcher form = FORM.matcher(text);
    boolean fits = form.matches();
    int first = fits ? Integer.parseInt(form.group(1)) : 0;
    int last = fits && form.group(2) != null ? Integer.parseInt(form.group(2)) : first;
    if (first < 1 || last < first || last > 65_535) {
      throw new PlinthException(
          "expected a whole number from 1 to 65535, or a range such as \"5173-5180\".");
    }
    if (last - first >= MAX_PORTS) {
      throw new PlinthException("a range may hold " + MAX_PORTS + " ports. Narrow it.");
    }
    return new PortRange(first, last);
  }

  public boolean contains(PortRange other) {
    return first <= other.first && other.last <= last;
  }

  IntStream ports() {
    return IntStream.rangeClosed(first, last);
  }

  @Override
  public String toString() {
    return first == last ? Integer.toString(first) : first + "-" + last;
  }
}
