package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an http or https URL leads, in the spelling that is judged and sent on.
 *
 * @param path with the query
 */
record WebAddress(boolean secure, Endpoint target, String path) {
  private static final Pattern URL =
      Pattern.compile("(?i)(https?)://[^/?#]*([^#\\x00-\\x20\\x7f]*)(#.*)?");

  static WebAddress parse(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new PlinthException(
          "that is not a whole http or https URL. Write it as https://host/path, with no spaces.");
    }
    String path = parts.group(2);
    return new WebAddress(
        parts.group(1).equalsIgnoreCase("https"),
        Endpoint.ofUrl(url),
        path.startsWith("/") ? path : "/" + path);
  }

  String url() {
    return (secure ? "https://" : "http://") + authority() + path;
  }

  /** Points a request here alone: a Host header of the client's could pick another site. */
  void address(HttpRequest request, @Nullable Upstream forwarder) {
    HttpHeaders headers = request.headers();
    request.setUri(forwarder == null ? path : url());
    headers.set("Host", authority());
    headers.remove(HttpHeaderNames.PROXY_AUTHORIZATION);
    String authorization = forwarder == null ? null : forwarder.authorization();
    if (authorization != null) {
      headers.set(HttpHeaderNames.PROXY_AUTHORIZATION, authorization);
    }
  }

  private String authority() {
    return target.port() == (secure ? 443 : 80) ? target.urlHost() : target.toString();
  }
}
