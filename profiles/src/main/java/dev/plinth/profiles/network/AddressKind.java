package dev.plinth.profiles.network;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Where an address leads. A name may lead only to a public one, unless the address is granted. */
public enum AddressKind {
  LOOPBACK,
  LINK_LOCAL,
  PRIVATE,
  RESERVED,
  PUBLIC;

  /** The first range that holds an address decides. */
  private static final List<Range> RANGES =
      Stream.of(
              ranges(LOOPBACK, "127.0.0.0/8 0.0.0.0/8 ::1 ::"),
              ranges(LINK_LOCAL, "169.254.0.0/16 fe80::/10"),
              ranges(PRIVATE, "10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16"),
              ranges(PRIVATE, "fc00::/7 fec0::/10 64:ff9b:1::/48"),
              // Azure's host agent, which only looks public.
              ranges(PRIVATE, "168.63.129.16"),
              ranges(RESERVED, "192.0.0.0/24 198.18.0.0/15 224.0.0.0/3"),
              ranges(RESERVED, "::/8 100::/64 2001::/32 ff00::/8"))
          .flatMap(ranges -> ranges)
          .toList();

  private static final AddressBlock NAT64 = block("64:ff9b::/96");
  private static final AddressBlock SIX_TO_FOUR = block("2002::/16");

  public static AddressKind of(InetAddress address) {
    InetAddress carried = carried(address);
    return RANGES.stream()
        .filter(range -> range.block().contains(carried))
        .map(Range::kind)
        .findFirst()
        .orElse(PUBLIC);
  }

  /** Such as "a link-local address". */
  public String description() {
    return "a " + name().toLowerCase(Locale.ROOT).replace('_', '-') + " address";
  }

  /** The IPv4 address that an IPv6 address stands for, or else the address itself. */
  private static InetAddress carried(InetAddress address) {
    byte[] bytes = address.getAddress();
    if (NAT64.contains(address)) {
      bytes = Arrays.copyOfRange(bytes, 12, 16);
    } else if (SIX_TO_FOUR.contains(address)) {
      bytes = Arrays.copyOfRange(bytes, 2, 6);
    }
    try {
      // This also unwraps a mapped address.
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new AssertionError(e);
    }
  }

  private static Stream<Range> ranges(AddressKind kind, String blocks) {
    return Stream.of(blocks.split(" ", -1)).map(text -> new Range(kind, block(text)));
  }

  private static AddressBlock block(String text) {
    return Objects.requireNonNull(AddressBlock.parse(text));
  }

  private record Range(AddressKind kind, AddressBlock block) {}
}
