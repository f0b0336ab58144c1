package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.JavaTransport;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Future;

/**
 * A bounded GET under the proxy's checks, on any system. Each redirect is judged as a new request.
 *
 * @param timeout for each request once it is connected; waiting for the person does not count
 */
public record Fetcher(Dialer dialer, int maxBytes, Duration timeout) {
  private static final int MAX_REDIRECTS = 10;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  /**
   * A response of any status.
   *
   * @param url where the redirects ended
   * @param text the body, read in the charset that it declares, or else as UTF-8
   */
  public record Page(String url, int status, String contentType, String text, boolean truncated) {}

  /**
   * Fetches a page.
   *
   * @throws ProxyDenied if the rules forbid it
   * @throws PlinthException if the URL is not an http or https URL
   */
  public Page get(String url) throws IOException {
    WebAddress address = WebAddress.parse(url);
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      dialer.admit(address.target(), address.url());
      try (Deadline deadline = new Deadline(timeout)) {
        try {
          CodecChannel wire = request(address, deadline);
          HttpResponse head = wire.finalHead();
          String location = head.headers().get(HttpHeaderNames.LOCATION);
          if (location == null || !REDIRECTS.contains(head.status().code())) {
            Page page = read(address, head, wire);
            deadline.check();
            return page;
          }
          address = follow(address, location);
        } catch (IOException e) {
          deadline.check();
          throw e;
        }
      }
    }
    throw new IOException("more than " + MAX_REDIRECTS + " redirects");
  }

  private CodecChannel request(WebAddress address, Deadline deadline) throws IOException {
    Dialer.Route route =
        dialer.open(new JavaTransport(), address.target(), !address.secure(), deadline);
    CodecChannel wire =
        address.secure()
            ? new CodecChannel(JavaTransport.secure(route.wire().link(), address.target()))
            : route.wire();
    wire.speak(new HttpRequestEncoder(), new HttpResponseDecoder(CodecChannel.httpLimits()));
    HttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/");
    address.address(request, route.forwarder());
    request.headers().set("User-Agent", "plinth").set("Accept-Encoding", "identity");
    HttpUtil.setKeepAlive(request, false);
    wire.send(request);
    return wire;
  }

  private Page read(WebAddress address, HttpResponse head, CodecChannel wire) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    HttpContent part;
    do {
      part = wire.receive(HttpContent.class, CodecChannel.Step.ALL);
      body.writeBytes(ByteBufUtil.getBytes(part.content()));
    } while (!(part instanceof LastHttpContent) && body.size() <= maxBytes);
    return new Page(
        address.url(),
        head.status().code(),
        head.headers().get(HttpHeaderNames.CONTENT_TYPE, ""),
        new String(
            body.toByteArray(),
            0,
            Math.min(body.size(), maxBytes),
            HttpUtil.getCharset(head, StandardCharsets.UTF_8)),
        body.size() > maxBytes);
  }

  private static WebAddress follow(WebAddress from, String location) throws IOException {
    try {
      return WebAddress.parse(URI.create(from.url()).resolve(location).toString());
    } catch (IllegalArgumentException | PlinthException e) {
      throw new IOException("a redirect to " + SafeText.line(location) + " cannot be followed", e);
    }
  }

  /** Closes a request's link when its time is up, or when it is done. */
  private static final class Deadline implements Acceptor.Adopter, AutoCloseable {
    private final Duration timeout;
    private Runnable release = () -> {};
    private volatile boolean passed;

    Deadline(Duration timeout) {
      this.timeout = timeout;
    }

    @Override
    public Connection adopt(Connection link) {
      Future<?> timer =
          Background.after(
              timeout,
              () -> {
                passed = true;
                link.close();
              });
      release =
          () -> {
            timer.cancel(false);
            link.close();
          };
      return link;
    }

    void check() throws IOException {
      if (passed) {
        throw new IOException("no whole response within " + timeout.toMillis() + " ms");
      }
    }

    @Override
    public void close() {
      release.run();
    }
  }
}
