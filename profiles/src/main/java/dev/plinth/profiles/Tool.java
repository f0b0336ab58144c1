package dev.plinth.profiles;

import java.util.List;
import java.util.Locale;

/** The kinds of call that an agent can make. */
public enum Tool {
  SH,
  READ,
  WRITE,
  FETCH;

  public static Tool parse(String text) {
    return Spelling.choose("tool", text, List.of(values()));
  }

  /** The name that people type. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return label();
  }
}
