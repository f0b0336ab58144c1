package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.network.Endpoint;
import io.netty.handler.codec.http.HttpHeaders;

/**
 * A request whose head the proxy has checked, as it will be sent.
 *
 * @param path with the query
 * @param body all of it if {@code whole}, or else its start
 */
@SuppressWarnings("ArrayRecordComponent")
public record SeenRequest(
    String method,
    boolean secure,
    Endpoint target,
    String path,
    HttpHeaders headers,
    byte[] body,
    boolean whole) {
  public String url() {
    return new WebAddress(secure, target, path).url();
  }

  public String pathWithoutQuery() {
    return path.split("\\?", 2)[0];
  }

  /** Whether every server takes the path to mean what it spells. */
  public boolean hasPlainPath() {
    return !pathWithoutQuery().matches("(?is).*(/\\.\\.?(/.*)?|(//|[;\\\\]|%2e|%5c|%25|%00).*)");
  }
}
