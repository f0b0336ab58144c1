package dev.plinth.supervisor.agents.mcp;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The start and the end of a stream, in bounded memory. Safe for concurrent use. */
final class Excerpt {
  private static final int HEAD_BYTES = 4000;
  private static final int TAIL_BYTES = 12_000;

  /** What was kept, with a mark where bytes were left out. */
  record Part(String text, long omitted) {}

  private byte[] kept = new byte[0];
  private long omitted;

  synchronized void add(byte[] bytes) {
    byte[] all = ByteBuffer.allocate(kept.length + bytes.length).put(kept).put(bytes).array();
    int excess = Math.max(0, all.length - HEAD_BYTES - TAIL_BYTES);
    if (excess > 0) {
      System.arraycopy(all, all.length - TAIL_BYTES, all, HEAD_BYTES, TAIL_BYTES);
    }
    kept = Arrays.copyOf(all, all.length - excess);
    omitted += excess;
  }

  /** What has come since the last time. */
  synchronized Part take() {
    String text =
        omitted == 0
            ? decode(0, kept.length)
            : decode(0, HEAD_BYTES)
                + "\n[... "
                + omitted
                + " bytes left out ...]\n"
                + decode(HEAD_BYTES, TAIL_BYTES);
    Part part = new Part(text, omitted);
    kept = new byte[0];
    omitted = 0;
    return part;
  }

  private String decode(int from, int length) {
    return new String(kept, from, length, StandardCharsets.UTF_8);
  }
}
