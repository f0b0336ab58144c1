package dev.plinth.profiles.network;

import dev.plinth.profiles.PlinthException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code network.allow}: a name, {@code *.name}, {@code *}, an address or an address
 * block, on one port or on all.
 */
public final class HostPattern {
  private static final int ANY_PORT = 0;

  private final String text;
  private final String host;
  private final @Nullable AddressBlock block;
  private final int port;

  private HostPattern(String text, String host, @Nullable AddressBlock block, int port) {
    this.text = text;
    this.host = host;
    this.block = block;
    this.port = port;
  }

  /**
   * Reads a pattern.
   *
   * @throws PlinthException if it is none
   */
  public static HostPattern parse(String text) {
    if (text.contains("://")) {
      throw new PlinthException(
          "\"%.300s\" is a URL. Give only its host, as example.com or example.com:443."
              .formatted(text));
    }
    int colon = Endpoint.portSeparator(text);
    String host = colon < 0 ? text : text.substring(0, colon);
    String portText = colon < 0 ? "*" : text.substring(colon + 1);
    int port = portText.equals("*") ? ANY_PORT : Endpoint.checkedPort(portText);
    if (host.equals("*")) {
      return new HostPattern(text, host, null, port);
    }
    boolean wildcard = host.startsWith("*.");
    String rest = wildcard ? host.substring(2) : host;
    AddressBlock block = rest.contains("*") ? null : AddressBlock.parse(rest);
    if (rest.contains("*") || (wildcard && block != null)) {
      throw new PlinthException(
          "\"%.300s\" has a misplaced *. Write *.example.com for names, or 10.0.0.0/8 for addresses."
              .formatted(text));
    }
    String canonical = rest.contains("/") ? rest : Endpoint.canonicalHost(rest);
    return new HostPattern(text, wildcard ? "*." + canonical : canonical, block, port);
  }

  /** Whether the pattern covers the endpoint as it is spelt. */
  public boolean matches(Endpoint target) {
    if (host.startsWith("*")) {
      return coversPort(target.port()) && target.host().endsWith(host.substring(1));
    }
    InetAddress address = target.address();
    if (address != null) {
      return grants(new InetSocketAddress(address, target.port()));
    }
    return coversPort(target.port())
        && (host.equals(target.host()) || (Endpoint.LOCALHOST.contains(host) && target.isLocal()));
  }

  /** Whether the pattern covers the name on some port. */
  public boolean coversName(String name) {
    return matches(new Endpoint(name, port == ANY_PORT ? 1 : port));
  }

  /** Whether the pattern names this very address. No wildcard does, and no name but localhost. */
  public boolean grants(InetSocketAddress target) {
    InetAddress address = target.getAddress();
    return coversPort(target.getPort())
        && ((block != null && block.contains(address))
            || (Endpoint.LOCALHOST.contains(host)
                && Endpoint.LOCALHOST.contains(IpLiterals.format(address))));
  }

  /** The one port and host that the pattern grants on this machine's loopback, if it does. */
  public @Nullable Endpoint localEndpoint() {
    return port != ANY_PORT && isLocal() ? new Endpoint(host, port) : null;
  }

  /** Whether the pattern is a single name or address of this machine's loopback. */
  public boolean isLocal() {
    return !host.startsWith("*") && !host.contains("/") && new Endpoint(host, 1).isLocal();
  }

  @Override
  public String toString() {
    return text;
  }

  private boolean coversPort(int wanted) {
    return port == ANY_PORT || port == wanted;
  }
}
