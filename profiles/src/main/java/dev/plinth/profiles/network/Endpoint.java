package dev.plinth.profiles.network;

import dev.plinth.profiles.PlinthException;
import java.net.IDN;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A host and port. The host is kept in the one spelling that is judged and then connected to: lower
 * case ASCII with no trailing dot, or an address in its usual form with no brackets.
 *
 * <p>The constructor and every factory throw {@link PlinthException} for what is no host or port.
 */
public record Endpoint(String host, int port) {
  /** One grant covers these, since a client picks among them by itself. */
  public static final List<String> LOCALHOST = List.of("localhost", "127.0.0.1", "::1");

  private static final int LONGEST_NAME = 253;
  private static final Pattern LABEL = Pattern.compile("[a-z0-9_][a-z0-9_-]*");
  private static final Pattern URL =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*)://(?:[^/?#\\\\]*@)?([^/?#]*)(?s:.*)");
  private static final Map<String, Integer> SCHEME_PORTS =
      Map.of("http", 80, "https", 443, "ws", 80, "wss", 443, "ftp", 21, "ssh", 22, "git", 9418);

  public Endpoint {
    host = canonicalHost(host);
    port = checkedPort(String.valueOf(port));
  }

  public static Endpoint of(InetSocketAddress address) {
    return new Endpoint(IpLiterals.format(address.getAddress()), address.getPort());
  }

  /** Reads {@code host}, {@code host:port} or {@code [address]:port}. */
  public static Endpoint parse(String authority, int defaultPort) {
    int colon = portSeparator(authority);
    return colon < 0
        ? new Endpoint(authority, defaultPort)
        : new Endpoint(authority.substring(0, colon), checkedPort(authority.substring(colon + 1)));
  }

  /** Where an absolute URL leads. */
  public static Endpoint ofUrl(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new PlinthException("that is not an absolute URL. Write it as https://host/path.");
    }
    return parse(
        parts.group(2), SCHEME_PORTS.getOrDefault(parts.group(1).toLowerCase(Locale.ROOT), 0));
  }

  public static String canonicalHost(String text) {
    try {
      if (text.length() > 4 * LONGEST_NAME) {
        throw new IllegalArgumentException("it is too long");
      }
      boolean bracketed = text.startsWith("[") && text.endsWith("]") && text.contains(":");
      String host = bracketed ? text.substring(1, text.length() - 1) : text;
      if (host.chars().anyMatch(c -> c >= 0x80)) {
        host = IDN.toASCII(host);
      }
      host = host.toLowerCase(Locale.ROOT);
      host = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
      InetAddress address = IpLiterals.parse(host);
      if (address != null) {
        return IpLiterals.format(address);
      }
      if (host.length() > LONGEST_NAME
          || !Stream.of(host.split("\\.", -1)).allMatch(label -> LABEL.matcher(label).matches())) {
        throw new IllegalArgumentException("it is neither a name nor an IP address");
      }
      return host;
    } catch (IllegalArgumentException e) {
      throw new PlinthException(
          "\"%.300s\" is not a host: %s. Write it as example.com, 192.0.2.1 or [2001:db8::1]."
              .formatted(text, e.getMessage()),
          e);
    }
  }

  /** The address that the host spells, or null for a name. */
  public @Nullable InetAddress address() {
    return IpLiterals.parse(host);
  }

  /** Whether the host means this machine by its spelling alone. */
  public boolean isLocal() {
    InetAddress address = address();
    return address == null
        ? host.equals("localhost") || host.endsWith(".localhost")
        : address.isLoopbackAddress() || address.isAnyLocalAddress();
  }

  /** Whether both mean one server: they are equal, or two of the spellings of localhost. */
  public boolean isSameServer(Endpoint other) {
    return port == other.port
        && (host.equals(other.host)
            || (LOCALHOST.contains(host) && LOCALHOST.contains(other.host)));
  }

  /** The host as a URL holds it. */
  public String urlHost() {
    return host.contains(":") ? "[" + host + "]" : host;
  }

  @Override
  public String toString() {
    return urlHost() + ":" + port;
  }

  /** Where the colon before the port is, or -1. An IPv6 address has a port only after a bracket. */
  static int portSeparator(String authority) {
    int last = authority.lastIndexOf(':');
    boolean afterBracket = authority.lastIndexOf(']', last) >= 0;
    return afterBracket || last == authority.indexOf(':') ? last : -1;
  }

  static int checkedPort(String text) {
    int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
    if (port < 1 || port > 0xFFFF) {
      throw new PlinthException(
          "\"%.20s\" is not a port. Give a number from 1 to 65535.".formatted(text));
    }
    return port;
  }
}
