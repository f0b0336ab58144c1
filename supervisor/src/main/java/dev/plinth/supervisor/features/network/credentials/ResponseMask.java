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

  private static final int SAMPLE_BYTES = 3;
  private static final int SAMPLES = 1 << 16;

  private final List<byte[]> needles = new ArrayList<>();

  /** Whether a few bytes, by their hash, could lie near the start of a secret. */
  private final boolean[] samples = new boolean[SAMPLES];

  private final int stride;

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
    spellings.forEach(spelling -> needles.add(spelling.getBytes(UTF_8)));
    stride =
        needles.stream().mapToInt(needle -> needle.length).min().orElse(SAMPLES) - SAMPLE_BYTES + 1;
    for (byte[] needle : needles) {
      for (int at = 0; at < stride; at++) {
        samples[sampleAt(needle, at)] = true;
      }
    }
  }

  /** Masks a whole text, such as a header, whose characters stand for bytes. */
  public String text(String text) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    BitSet secret = new BitSet();
    mark(bytes, secret);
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
    mark(bytes, secret);
    for (byte[] needle : needles) {
      end = last ? end : Math.min(end, startOfUnfinished(bytes, needle));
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

  /**
   * Every secret covers one of the sampled places, so only few of a download's bytes are looked at.
   */
  private void mark(byte[] bytes, BitSet found) {
    for (int at = 0; at <= bytes.length - SAMPLE_BYTES; at += stride) {
      if (samples[sampleAt(bytes, at)]) {
        for (byte[] needle : needles) {
          int last = Math.min(at, bytes.length - needle.length);
          for (int start = Math.max(0, at - stride + 1); start <= last; start++) {
            if (bytes[start] == needle[0]
                && Arrays.equals(bytes, start, start + needle.length, needle, 0, needle.length)) {
              found.set(start, start + needle.length);
            }
          }
        }
      }
    }
  }

  private static int sampleAt(byte[] bytes, int at) {
    return (bytes[at] * 1021 + bytes[at + 1] * 47 + bytes[at + 2] * 7919) & (SAMPLES - 1);
  }

  private static int startOfUnfinished(byte[] bytes, byte[] needle) {
    int at = Math.max(0, bytes.length - needle.length + 1);
    while (at < bytes.length
        && !(bytes[at] == needle[0]
            && Arrays.equals(bytes, at, bytes.length, needle, 0, bytes.length - at))) {
      at++;
    }
    return at;
  }
}
