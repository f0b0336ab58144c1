package dev.plinth.profiles;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Carries the bytes of arguments, variables and paths in strings without loss. Valid UTF-8 reads as
 * usual, and any other byte becomes the lone surrogate U+DC00 plus that byte.
 */
public final class OsText {
  private static final int ESCAPE_BASE = 0xDC00;
  private static final boolean PATHS_ARE_BYTES = !HostSystem.WINDOWS.isCurrent();

  private OsText() {}

  public static String decode(byte[] bytes) {
    String plain = new String(bytes, UTF_8);
    if (plain.indexOf('\uFFFD') < 0) {
      return plain;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (ESCAPE_BASE + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  public static byte[] encode(String text) {
    if (isAscii(text)) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int point : text.codePoints().toArray()) {
      if (isEscapedByte(point)) {
        bytes.write(point - ESCAPE_BASE);
      } else {
        bytes.writeBytes(Character.toString(point).getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  /** Whether the code point stands for a byte that was not UTF-8. */
  public static boolean isEscapedByte(int codePoint) {
    return codePoint >= ESCAPE_BASE + 0x80 && codePoint <= ESCAPE_BASE + 0xFF;
  }

  /** Use in place of {@code Path.of}, which goes through the locale and loses bytes. */
  public static Path path(String text) {
    if (!PATHS_ARE_BYTES || isAscii(text) || text.indexOf('\0') >= 0) {
      return Path.of(text);
    }
    // A file URI is the one way to give the JDK a path's exact bytes.
    StringBuilder uri = new StringBuilder("file://");
    for (byte b : encode(("/" + text).replaceAll("/+", "/"))) {
      uri.append(b == '/' ? "/" : "%" + HexFormat.of().toHexDigits(b));
    }
    Path absolute = Path.of(URI.create(uri.toString()));
    return text.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
  }

  /** Use in place of {@code Path.toString}, which loses bytes. */
  public static String of(Path path) {
    String plain = path.toString();
    if (!PATHS_ARE_BYTES || isAscii(plain)) {
      return plain;
    }
    String escaped = Path.of("/").resolve(path).toUri().getRawPath();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int end = escaped.length() - (escaped.endsWith("/") ? 1 : 0);
    for (int at = path.isAbsolute() ? 0 : 1; at < end; ) {
      boolean hex = escaped.charAt(at) == '%';
      bytes.write(hex ? HexFormat.fromHexDigits(escaped, at + 1, at + 3) : escaped.charAt(at));
      at += hex ? 3 : 1;
    }
    return decode(bytes.toByteArray());
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
