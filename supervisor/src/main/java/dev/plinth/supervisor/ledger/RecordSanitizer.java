package dev.plinth.supervisor.ledger;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Masks the text of one record and keeps it within bounds. */
final class RecordSanitizer {
  private static final int FIELD_CHARACTERS = 16 << 10;
  private static final int RECORD_CHARACTERS = 64 << 10;

  /** Masking looks this far past a cut, so that a secret across the cut is still recognised. */
  private static final int LOOKAHEAD = 8 << 10;

  private final UnaryOperator<String> mask;
  private int room = RECORD_CHARACTERS;
  private boolean clipped;

  RecordSanitizer(UnaryOperator<String> mask) {
    this.mask = mask;
  }

  boolean clipped() {
    return clipped;
  }

  Object clip(Object value) {
    if (value instanceof String text) {
      return clipText(text);
    }
    if (value instanceof List<?> list) {
      List<Object> kept = new ArrayList<>();
      int reserve = Math.max(0, room - FIELD_CHARACTERS);
      for (int i = 0; i < list.size() && room > reserve; i++) {
        kept.add(clip(list.get(i)));
      }
      clipped |= kept.size() < list.size();
      return kept;
    }
    return value;
  }

  private String clipText(String text) {
    int limit = Math.max(0, Math.min(FIELD_CHARACTERS, room));
    String masked = mask.apply(text.substring(0, Math.min(text.length(), limit + LOOKAHEAD)));
    String kept = masked.substring(0, Math.min(masked.length(), limit));
    clipped |= text.length() > limit + LOOKAHEAD || masked.length() > limit;
    room -= kept.length() + 1;
    return kept;
  }
}
