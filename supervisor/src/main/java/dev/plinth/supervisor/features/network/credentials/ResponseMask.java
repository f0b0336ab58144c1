package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Overwrites secrets in one response with asterisks, keeping its length. It holds back only bytes
 * that could begin a secret, so a stream of events is not delayed.
 */
public final class ResponseMask {
  /** Anything shorter occurs in downloads by chance, and masking would corrupt them. */
  static final int SHORTEST_SECRET = 8;

  private final List<Needle> needles = new ArrayList<>();

  /** Unmasked, so that a secret that overlaps another is still found. */
  private byte[] held = {};

  private BitSet heldSecret = new BitSet();

  /** Masks each secret as it is, and as URLs, JSON and Base64 spell it. */
  public ResponseMask(Collection<String> secrets) {
    Set<String> spellings = new LinkedHashSet<>();
    for (String secret : secrets) {
      if (secret.length() < SHORTEST_SECRET) {
        continue;
      }
      String json = secret.replace("\\", "\\\\").replace("\"", "\\\"");
      spellings.addAll(
          List.of(secret, json, json.replace("/", "\\/"), URLEncoder.encode(secret, UTF_8)));
      for (int offset = 0; offset < 3; offset++) {
        byte[] bytes = (" ".repeat(offset) + secret).getBytes(UTF_8);
        // Only the characters that do not depend on the neighbouring bytes.
        spellings.add(
            Base64.getEncoder()
                .encodeToString(bytes)
                .substring((offset * 4 + 2) / 3, bytes.length * 4 / 3));
      }
    }
    spellings.forEach(spelling -> needles.add(new Needle(spelling.getBytes(UTF_8))));
  }

  /** Masks a whole text, such as a header, whose characters stand for bytes. */
  public String text(String text) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    BitSet secret = new BitSet();
    needles.forEach(needle -> needle.mark(bytes, secret));
    return secret.isEmpty()
        ? text
        : new String(overwritten(bytes, bytes.length, secret), ISO_8859_1);
  }

  /** Takes the next part of the body, and returns what may be sent now. */
  public byte[] next(byte[] part, boolean last) {
    byte[] bytes = part;
    if (held.length > 0) {
      bytes = Arrays.copyOf(held, held.length + part.length);
      System.arraycopy(part, 0, bytes, held.length, part.length);
    }
    BitSet secret = heldSecret;
    int end = bytes.length;
    for (Needle needle : needles) {
      needle.mark(bytes, secret);
      end = last ? end : Math.min(end, needle.startOfUnfinished(bytes));
    }
    held = Arrays.copyOfRange(bytes, end, bytes.length);
    heldSecret = secret.get(end, bytes.length);
    return end == bytes.length && secret.isEmpty() ? bytes : overwritten(bytes, end, secret);
  }

  private static byte[] overwritten(byte[] bytes, int end, BitSet secret) {
    byte[] masked = Arrays.copyOf(bytes, end);
    secret.get(0, end).stream().forEach(at -> masked[at] = '*');
    return masked;
  }

  /** One text to find, by Horspool's method, which looks at few of a download's bytes. */
  private static final class Needle {
    private final byte[] text;
    private final int[] skips = new int[256];

    Needle(byte[] text) {
      this.text = text;
      Arrays.fill(skips, text.length);
      for (int i = 0; i < text.length - 1; i++) {
        skips[text[i] & 0xff] = text.length - 1 - i;
      }
    }

    void mark(byte[] bytes, BitSet found) {
      int length = text.length;
      byte last = text[length - 1];
      for (int at = length - 1; at < bytes.length; at += skips[bytes[at] & 0xff]) {
        if (bytes[at] == last && Arrays.equals(bytes, at + 1 - length, at + 1, text, 0, length)) {
          found.set(at + 1 - length, at + 1);
        }
      }
    }

    int startOfUnfinished(byte[] bytes) {
      int at = Math.max(0, bytes.length - text.length + 1);
      while (at < bytes.length
          && !(bytes[at] == text[0]
              && Arrays.equals(bytes, at, bytes.length, text, 0, bytes.length - at))) {
        at++;
      }
      return at;
    }
  }
}
