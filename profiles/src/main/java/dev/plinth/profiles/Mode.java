package dev.plinth.profiles;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** How much runs without a prompt. No mode lifts the floor. */
public enum Mode {
  PLAN,
  ASK,
  AUTO_EDIT,
  ASKS_FIRST,
  AUTO,
  FULL_AUTO,
  YOLO;

  private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** The mode that a person typed; {@code read-only} is another name for {@code plan}. */
  public static Mode parse(String text) {
    return text.equals("read-only") ? PLAN : Spelling.choose("mode", text, List.of(values()));
  }

  /** The name that people type. */
  public String label() {
    return label;
  }

  /** The most permissive mode that runs nothing unasked that this one or the cap asks about. */
  public Mode cappedAt(Mode cap) {
    // Each of these two runs something that the other asks about.
    if (EnumSet.of(this, cap).equals(EnumSet.of(ASKS_FIRST, AUTO))) {
      return AUTO_EDIT;
    }
    return compareTo(cap) <= 0 ? this : cap;
  }

  @Override
  public String toString() {
    return label;
  }
}
