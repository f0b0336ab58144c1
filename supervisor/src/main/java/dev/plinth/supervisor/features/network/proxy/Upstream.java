package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The proxy that the caller's own environment names. Its credentials stay in the supervisor. */
record Upstream(Protocol protocol, Endpoint endpoint, @Nullable String user, String password) {
  private static final Pattern URL = Pattern.compile("(?:(\\w+)://)?(?:(.*)@)?([^/@]+)/?");

  enum Protocol {
    HTTP(80),
    HTTPS(443),
    SOCKS5(1080),
    SOCKS5H(1080),
    SOCKS(1080);

    private final int defaultPort;

    Protocol(int defaultPort) {
      this.defaultPort = defaultPort;
    }
  }

  /**
   * The proxy for a target, or null to go directly.
   *
   * @throws IOException if the variable cannot be read; going directly instead would be a surprise
   */
  static @Nullable Upstream choose(Map<String, String> environment, Endpoint target, boolean plain)
      throws IOException {
    if (target.isLocal() || isExempt(variable(environment, "no_proxy"), target)) {
      return null;
    }
    for (String name : List.of(plain ? "http_proxy" : "https_proxy", "all_proxy")) {
      String value = variable(environment, name);
      if (!value.isEmpty()) {
        return parse(name, value);
      }
    }
    return null;
  }

  boolean speaksHttp() {
    return protocol == Protocol.HTTP || protocol == Protocol.HTTPS;
  }

  /** The value of a Proxy-Authorization header. */
  @Nullable String authorization() {
    return user == null
        ? null
        : "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return "the upstream proxy " + endpoint;
  }

  private static String variable(Map<String, String> environment, String name) {
    String lower = environment.getOrDefault(name, "").strip();
    return lower.isEmpty()
        ? environment.getOrDefault(name.toUpperCase(Locale.ROOT), "").strip()
        : lower;
  }

  private static boolean isExempt(String list, Endpoint target) {
    return Stream.of(list.split("[,\\s]+", -1))
        .map(entry -> entry.replaceFirst("^\\*?\\.", ""))
        .anyMatch(entry -> matches(entry, target) || matches("*." + entry, target));
  }

  private static boolean matches(String entry, Endpoint target) {
    try {
      return HostPattern.parse(entry).matches(target);
    } catch (PlinthException unreadable) {
      // The list has no standard, and is shared with tools that know other forms.
      return false;
    }
  }

  private static Upstream parse(String name, String value) throws IOException {
    Matcher url = URL.matcher(value);
    try {
      if (!url.matches()) {
        throw new IllegalArgumentException();
      }
      Protocol protocol =
          Protocol.valueOf(Objects.toString(url.group(1), "http").toUpperCase(Locale.ROOT));
      Endpoint endpoint = Endpoint.parse(url.group(3), protocol.defaultPort);
      if (url.group(2) == null) {
        return new Upstream(protocol, endpoint, null, "");
      }
      String[] login = url.group(2).split(":", 2);
      return new Upstream(
          protocol, endpoint, unescape(login[0]), login.length > 1 ? unescape(login[1]) : "");
    } catch (IllegalArgumentException | PlinthException e) {
      // The cause is left out, since it could quote the password to the command.
      throw new IOException(
          name.toUpperCase(Locale.ROOT)
              + " in the caller's environment is not a proxy URL. Write it as"
              + " http://user:password@host:port (or https:// or socks5://), with % escapes in the"
              + " password");
    }
  }

  private static String unescape(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
