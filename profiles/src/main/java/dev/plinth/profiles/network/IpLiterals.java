package dev.plinth.profiles.network;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numeric hosts in every spelling that resolvers accept, with no look-up. */
final class IpLiterals {
  private static final Pattern ENDS_IN_NUMBER = Pattern.compile("(.*\\.)?(\\d+|0x\\p{XDigit}*)");
  private static final Pattern IPV6 = Pattern.compile("[\\p{XDigit}.]*:[\\p{XDigit}:.]+");

  private IpLiterals() {}

  /**
   * The address that a lower-case host spells, or null if the host is a name.
   *
   * @throws IllegalArgumentException if it is numeric and no address
   */
  static @Nullable InetAddress parse(String host) {
    try {
      if (host.indexOf(':') >= 0) {
        if (!IPV6.matcher(host).matches()) {
          throw new UnknownHostException();
        }
        // With brackets the JDK parses the text and never asks a resolver.
        return InetAddress.getByName("[" + host + "]");
      }
      return ENDS_IN_NUMBER.matcher(host).matches() ? ipv4(host) : null;
    } catch (UnknownHostException | NumberFormatException e) {
      throw new IllegalArgumentException("it is not a valid IP address", e);
    }
  }

  /** Dotted decimal, or IPv6 with its longest run of zeros left out. */
  static String format(InetAddress address) {
    String full = address.getHostAddress().replaceFirst("%.*", "");
    String padded = ":" + full + ":";
    for (int zeros = 8; zeros > 1; zeros--) {
      String run = ":0".repeat(zeros) + ":";
      int at = padded.indexOf(run);
      if (at >= 0) {
        return padded.substring(0, at).replaceFirst("^:", "")
            + "::"
            + padded.substring(at + run.length()).replaceFirst(":$", "");
      }
    }
    return full;
  }

  /** As inet_aton: up to four parts in any base, of which the last fills the remaining bytes. */
  private static InetAddress ipv4(String host) throws UnknownHostException {
    String[] parts = host.split("\\.", -1);
    if (parts.length > 4) {
      throw new UnknownHostException();
    }
    long value = 0;
    for (int i = 0; i < parts.length; i++) {
      int bits = i == parts.length - 1 ? 32 - 8 * i : 8;
      BigInteger part = number(parts[i]);
      if (parts[i].contains("-") || part.bitLength() > bits) {
        throw new UnknownHostException();
      }
      value = (value << bits) | part.longValue();
    }
    return InetAddress.getByAddress(ByteBuffer.allocate(4).putInt((int) value).array());
  }

  private static BigInteger number(String part) {
    return part.startsWith("0x")
        ? new BigInteger("0" + part.substring(2), 16)
        : new BigInteger(part, part.startsWith("0") ? 8 : 10);
  }
}
