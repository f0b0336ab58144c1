package dev.plinth.profiles.network;

import dev.plinth.profiles.PlinthException;
import java.math.BigInteger;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The addresses that share their first {@code bits} with {@code base}. */
record AddressBlock(InetAddress base, int bits) {
  /** Reads an address or {@code address/bits}; null if the text is a name. */
  static @Nullable AddressBlock parse(String text) {
    String[] parts = text.split("/", 2);
    InetAddress base = IpLiterals.parse(Endpoint.canonicalHost(parts[0]));
    int width = base == null ? 0 : 8 * base.getAddress().length;
    if (parts.length == 1) {
      return base == null ? null : new AddressBlock(base, width);
    }
    if (base == null || !parts[1].matches("[0-9]{1,3}") || Integer.parseInt(parts[1]) > width) {
      throw new PlinthException(
          "\"%.300s\" is not a host or an address block. Leave out any path, or write a block as 10.0.0.0/8."
              .formatted(text));
    }
    return new AddressBlock(base, Integer.parseInt(parts[1]));
  }

  boolean contains(InetAddress address) {
    byte[] own = base.getAddress();
    byte[] other = address.getAddress();
    return own.length == other.length
        && new BigInteger(1, own).xor(new BigInteger(1, other)).bitLength()
            <= 8 * own.length - bits;
  }
}
