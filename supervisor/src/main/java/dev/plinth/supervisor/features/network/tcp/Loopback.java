package dev.plinth.supervisor.features.network.tcp;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** The two loopback addresses, whichever family the JVM prefers. */
public final class Loopback {
  public static final InetAddress V4 = address(new byte[] {127, 0, 0, 1});
  public static final InetAddress V6 =
      address(new byte[] {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1});

  private Loopback() {}

  /** Where a connection to the address arrives: the wildcard address stands for loopback. */
  public static InetSocketAddress arrival(InetSocketAddress address) {
    InetAddress host = address.getAddress();
    return host.isAnyLocalAddress()
        ? new InetSocketAddress(host instanceof Inet4Address ? V4 : V6, address.getPort())
        : address;
  }

  public static InetAddress address(byte[] bytes) {
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException e) {
      throw new AssertionError(e);
    }
  }
}
