package dev.plinth.supervisor.ledger;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.supervisor.base.Json;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A record's place in the chain. Its hash covers the bytes of its line up to the hash field. */
record ChainEntry(long seq, String previous, String hash) {
  static final int VERSION = 1;
  static final ChainEntry START = new ChainEntry(0, "", "0".repeat(64));

  /** No record is longer, whatever its text holds. */
  static final int MAX_LINE_BYTES = 512 << 10;

  private static final Pattern HEAD = Pattern.compile("\\{\"v\":(\\d{1,9}),\"seq\":(\\d{1,18}),");
  private static final String HASH_FIELD = ",\"hash\":\"";
  private static final int DIGITS = 64;
  private static final int SEAL_BYTES = HASH_FIELD.length() + DIGITS + "\"}".length();

  /** A line that is not an intact record of this version. */
  static final class Broken extends Exception {
    private static final long serialVersionUID = 1;

    Broken(String why) {
      super(why);
    }
  }

  /** The line, with its end, that puts these fields next in the chain. */
  byte[] next(Json fields) {
    Json record = new Json().put("v", VERSION).put("seq", seq + 1);
    fields.fields().forEach(record::put);
    byte[] body = record.put("prev", hash).bytes();
    int open = body.length - 1;
    byte[] seal = (HASH_FIELD + digest(body, open) + "\"}\n").getBytes(ISO_8859_1);
    return ByteBuffer.allocate(open + seal.length).put(body, 0, open).put(seal).array();
  }

  /** Checks a line, given without its end, against its own hash. */
  static ChainEntry of(byte[] line) throws Broken {
    String text = new String(line, ISO_8859_1);
    Matcher head = HEAD.matcher(text);
    int seal = line.length - SEAL_BYTES;
    if (text.endsWith("\r")) {
      throw new Broken("its line end was changed to CRLF");
    }
    if (!head.lookingAt()) {
      throw new Broken("it is not a ledger record");
    }
    if (Integer.parseInt(head.group(1)) > VERSION) {
      throw new Broken("it was written by a newer Plinth");
    }
    if (seal <= DIGITS || !text.startsWith(HASH_FIELD, seal)) {
      throw new Broken("it has no hash");
    }
    String hash = digest(line, seal);
    if (!text.endsWith(hash + "\"}")) {
      throw new Broken("its content does not match its hash");
    }
    return new ChainEntry(
        Long.parseLong(head.group(2)), text.substring(seal - 1 - DIGITS, seal - 1), hash);
  }

  private static String digest(byte[] bytes, int length) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      sha.update(bytes, 0, length);
      return HexFormat.of().formatHex(sha.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
