package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP client. Every request is decoded, judged and encoded anew. Responses need no judging, so
 * they flow back as bytes, and the client's connection ends when the server's does.
 */
final class HttpClientHandler {
  private final CodecChannel client;
  private final Proxy proxy;
  private final Acceptor.Adopter owner;
  private @Nullable Server server;

  HttpClientHandler(CodecChannel client, Proxy proxy, Acceptor.Adopter owner) {
    this.client = client.speak(new HttpRequestDecoder(CodecChannel.httpLimits()));
    this.proxy = proxy;
    this.owner = owner;
  }

  void serve() throws IOException {
    try {
      while (client.peek() >= 0 && serveRequest()) {
        // Kept alive.
      }
      if (server != null) {
        server.finish();
      }
    } catch (ProxyDenied refusal) {
      fail(HttpResponseStatus.FORBIDDEN, refusal.getMessage());
    } catch (Unreachable e) {
      fail(HttpResponseStatus.BAD_GATEWAY, e.getMessage());
    } catch (ProtocolException | PlinthException e) {
      fail(
          HttpResponseStatus.BAD_REQUEST,
          "Plinth's proxy cannot take this request: " + e.getMessage());
    }
  }

  /** Whether another request may follow. */
  private boolean serveRequest() throws IOException {
    HttpRequest request = client.receive(HttpRequest.class, CodecChannel.Step.LINE);
    String uri = new String(request.uri().getBytes(ISO_8859_1), UTF_8);
    if (request.method().equals(HttpMethod.CONNECT)) {
      tunnel(Endpoint.parse(uri, 443));
      return false;
    }
    WebAddress address = WebAddress.parse(uri);
    if (address.secure()) {
      throw new ProtocolException("an https URL needs a CONNECT tunnel.");
    }
    if (request.method().name().equalsIgnoreCase("TRACE")) {
      throw new ProtocolException("TRACE could echo an upstream proxy's credentials.");
    }
    Inspection inspection = proxy.inspection();
    if (inspection != null && inspection.covers(address.target())) {
      leaveServer();
      return new InspectedClient(client, proxy, inspection, owner).exchange(request, address);
    }
    proxy.dialer().admit(address.target(), address.url());
    return forward(request, address, serverFor(address.target()).route);
  }

  private void tunnel(Endpoint target) throws IOException {
    leaveServer();
    Proxy.Tunnel tunnel = reach(target, () -> proxy.open(List.of(target), owner));
    client
        .speak(new HttpResponseEncoder())
        .send(new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK));
    tunnel.carry(client);
  }

  private Server serverFor(Endpoint target) throws IOException {
    if (server == null || !server.target.equals(target)) {
      leaveServer();
      Dialer.Route route =
          reach(target, () -> proxy.dialer().open(proxy.outward(), target, true, owner));
      route.wire().speak(new HttpRequestEncoder());
      server = new Server(target, route, client.link());
    }
    return server;
  }

  private boolean forward(HttpRequest request, WebAddress address, Dialer.Route route)
      throws IOException {
    address.address(request, route.forwarder());
    // After an upgrade, further requests could no longer be seen. WebSockets use CONNECT.
    request.headers().remove(HttpHeaderNames.UPGRADE).remove("Proxy-Connection");
    boolean delivered = route.wire().offer(request);
    HttpContent content;
    do {
      content = client.receive(HttpContent.class, CodecChannel.Step.ALL);
      delivered = delivered && route.wire().offer(content);
    } while (!(content instanceof LastHttpContent));
    return delivered;
  }

  /** Lets the last server finish, so that nothing is written into the middle of its response. */
  private void leaveServer() throws IOException {
    if (server != null) {
      server.leave();
      server = null;
    }
  }

  private void fail(HttpResponseStatus status, @Nullable String text) throws IOException {
    leaveServer();
    ErrorResponse.send(client, status, text);
  }

  private static <T> T reach(Endpoint target, Attempt<T> attempt) throws IOException {
    try {
      return attempt.run();
    } catch (ProxyDenied refusal) {
      throw refusal;
    } catch (IOException e) {
      throw new Unreachable(target, e);
    }
  }

  private interface Attempt<T> {
    T run() throws IOException;
  }

  private static final class Unreachable extends IOException {
    private static final long serialVersionUID = 1;

    Unreachable(Endpoint target, IOException cause) {
      super("Plinth allows " + target + " but could not reach it: " + cause.getMessage(), cause);
    }
  }

  /** The host that requests now go to, with the thread that carries its responses. */
  private static final class Server {
    private final Endpoint target;
    private final Dialer.Route route;
    private final CompletableFuture<Void> responses;

    /** Set by whoever comes first: the client moving on, or the server hanging up. */
    private final AtomicBoolean ending = new AtomicBoolean();

    Server(Endpoint target, Dialer.Route route, Connection client) {
      this.target = target;
      this.route = route;
      responses = CompletableFuture.runAsync(() -> carry(client), Background::run);
    }

    /** The client has said everything, and may wait any time for the answer. */
    void finish() {
      route.wire().link().endOutput();
      responses.join();
    }

    /** Fails if the client's connection cannot be used again; clients then retry on a new one. */
    void leave() throws IOException {
      if (ending.getAndSet(true)) {
        throw new EOFException();
      }
      route.wire().link().endOutput();
      try {
        responses.get(ErrorResponse.PARTING.toMillis(), TimeUnit.MILLISECONDS);
      } catch (ExecutionException | InterruptedException | TimeoutException e) {
        throw new IOException(e);
      }
    }

    private void carry(Connection client) {
      try {
        route.wire().link().transferTo(client);
      } catch (IOException gone) {
        // Handled as any other end of the response.
      }
      if (!ending.getAndSet(true)) {
        client.endOutput();
      }
    }
  }
}
