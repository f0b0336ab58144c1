package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.credentials.ResponseMask;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.TlsConnection;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpContentDecompressor;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One client of a host whose requests are seen. Each request is judged and encoded anew, and so is
 * its response. A redirect goes back to the client, whose next request is judged afresh.
 */
final class InspectedClient {
  private static final int TLS_HANDSHAKE = 22;

  private final CodecChannel client;
  private final Proxy proxy;
  private final Inspection inspection;
  private final Acceptor.Adopter owner;

  /** The server's connection while it can take another request, and where it leads. */
  private Dialer.@Nullable Route idle;

  private @Nullable Endpoint idleTarget;

  InspectedClient(CodecChannel client, Proxy proxy, Inspection inspection, Acceptor.Adopter owner) {
    this.client = client;
    this.proxy = proxy;
    this.inspection = inspection;
    this.owner = owner;
  }

  /** Serves a tunnel to a server that goes by those names, with or without TLS. */
  static void serve(
      CodecChannel raw,
      List<Endpoint> names,
      Proxy proxy,
      Inspection inspection,
      Acceptor.Adopter owner)
      throws IOException {
    boolean secure = raw.peek() == TLS_HANDSHAKE;
    CodecChannel client =
        secure
            ? new CodecChannel(
                TlsConnection.server(raw.link(), raw.unread(), inspection.trust().identity(names)))
            : raw;
    client.speak(RequestReader.decoder());
    InspectedClient served = new InspectedClient(client, proxy, inspection, owner);
    try {
      boolean open = true;
      while (open) {
        HttpRequest request = client.receive(HttpRequest.class, CodecChannel.Step.LINE);
        open = served.exchange(request, RequestReader.addressOf(request, secure, names));
      }
      client.link().endOutput();
    } catch (ProtocolException | PlinthException e) {
      Denial denial =
          new Denial(
              Denial.Kind.NETWORK,
              names.get(0).toString(),
              "network.request",
              "a request could be misread: "
                  + String.valueOf(e.getMessage()).replaceFirst("\\.$", ""),
              "Send well-formed HTTP/1.1 for that host.");
      inspection.report(denial);
      ErrorResponse.send(
          client, HttpResponseStatus.BAD_REQUEST, new ProxyDenied(denial).getMessage());
    }
  }

  /** Answers one request, and says whether another may follow. */
  boolean exchange(HttpRequest request, WebAddress address) throws IOException {
    boolean modern = request.protocolVersion().equals(HttpVersion.HTTP_1_1);
    boolean keep = modern && HttpUtil.isKeepAlive(request);
    if (request.headers().containsValue(HttpHeaderNames.UPGRADE, "websocket", true)) {
      // On this status Codex goes on in plain HTTP at once. After any other it tries again first.
      ErrorResponse.send(
          client,
          HttpResponseStatus.UPGRADE_REQUIRED,
          "Plinth must see each request to "
              + address.target()
              + ", so use HTTP, not a WebSocket.");
      return false;
    }
    SeenRequest seen = RequestReader.read(request, address, client);
    ResponseMask mask = null;
    Reply reply;
    try {
      proxy.dialer().checkAddress(address.target());
      mask = inspection.clear(seen).mask();
      if (mask != null) {
        // Neither a compressed secret nor a slice of one could be recognised.
        seen.headers().set(HttpHeaderNames.ACCEPT_ENCODING, "identity");
        seen.headers().remove(HttpHeaderNames.RANGE).remove(HttpHeaderNames.IF_RANGE);
      }
      reply = fetch(seen, address, mask != null);
      if (mask != null && !seen.method().equals("HEAD") && isEncoded(reply.head)) {
        throw new IOException("its response is encoded in a way that could hide the credential");
      }
    } catch (ProxyDenied refusal) {
      ErrorResponse.send(client, HttpResponseStatus.FORBIDDEN, refusal.getMessage());
      return false;
    } catch (IOException e) {
      // A decoder's message may quote what the server sent.
      String cause =
          mask != null && e instanceof ProtocolException
              ? "its response cannot be read"
              : e.getMessage();
      ErrorResponse.send(
          client,
          HttpResponseStatus.BAD_GATEWAY,
          "Plinth allows " + address.target() + " but could not reach it: " + cause);
      return false;
    }
    keep &= reply.delivered;
    boolean reusable = HttpUtil.isKeepAlive(reply.head) && reply.delivered;
    try {
      passOn(reply, seen.method().equals("HEAD"), mask, modern, keep);
    } catch (ProtocolException e) {
      throw new EOFException("the response broke off");
    }
    idle = reusable ? reply.route : null;
    idleTarget = address.target();
    return keep;
  }

  /** The head of a response, and whether the server took the whole request. */
  private record Reply(Dialer.Route route, HttpResponse head, boolean delivered) {}

  private Reply fetch(SeenRequest seen, WebAddress address, boolean masked) throws IOException {
    // An idle connection may have been closed, so only what can be sent twice risks one.
    if (idle != null
        && address.target().equals(idleTarget)
        && seen.whole()
        && RequestEffects.onlyReads(seen)) {
      try {
        return send(seen, address, idle, masked);
      } catch (IOException closedMeanwhile) {
        idle = null;
      }
    }
    Dialer.Route route = open(address);
    inspection.checkServer(seen);
    return send(seen, address, route, masked);
  }

  private Dialer.Route open(WebAddress address) throws IOException {
    Endpoint target = address.target();
    Dialer.Route route = proxy.dialer().open(proxy.outward(), target, !address.secure(), owner);
    if (!address.secure()) {
      return route;
    }
    try {
      Connection link =
          TlsConnection.client(route.wire().link(), inspection.trust().outward(), target);
      return new Dialer.Route(new CodecChannel(link), null);
    } catch (SSLException e) {
      Denial denial =
          new Denial(
              Denial.Kind.NETWORK,
              target.toString(),
              "network.certificate",
              "the server did not prove that it is that host (" + e.getMessage() + ")",
              "If it has an authority of its own, have the person keep that certificate outside the workspace, and name it in SSL_CERT_FILE where Plinth is started.");
      inspection.report(denial);
      throw new ProxyDenied(denial);
    }
  }

  private Reply send(SeenRequest seen, WebAddress address, Dialer.Route route, boolean masked)
      throws IOException {
    boolean headOnly = seen.method().equals("HEAD");
    List<ChannelHandler> codecs = new ArrayList<>();
    codecs.add(new HttpRequestEncoder());
    codecs.add(
        new HttpResponseDecoder(CodecChannel.httpLimits()) {
          @Override
          protected boolean isContentAlwaysEmpty(HttpMessage message) {
            return headOnly || super.isContentAlwaysEmpty(message);
          }
        });
    if (masked && !headOnly) {
      codecs.add(new HttpContentDecompressor(0));
    }
    CodecChannel server = route.wire().speak(codecs.toArray(ChannelHandler[]::new));
    HttpRequest request =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.valueOf(seen.method()), "/", seen.headers());
    address.address(request, route.forwarder());
    boolean delivered =
        server.offer(request)
            && server.offer(new DefaultHttpContent(Unpooled.wrappedBuffer(seen.body())));
    for (boolean ended = seen.whole(); delivered && !ended; ) {
      HttpContent part = client.receive(HttpContent.class, CodecChannel.Step.ALL);
      ended = part instanceof LastHttpContent;
      delivered = server.offer(new DefaultHttpContent(part.content()));
    }
    delivered = delivered && server.offer(LastHttpContent.EMPTY_LAST_CONTENT);
    HttpResponse head = server.finalHead();
    return new Reply(route, head, delivered);
  }

  private void passOn(
      Reply reply, boolean headOnly, @Nullable ResponseMask mask, boolean modern, boolean keep)
      throws IOException {
    HttpResponse response = mask == null ? reply.head : masked(reply.head, mask);
    response.setProtocolVersion(HttpVersion.HTTP_1_1);
    response.headers().remove("Keep-Alive").remove(HttpHeaderNames.ALT_SVC);
    HttpUtil.setKeepAlive(response, keep);
    int status = response.status().code();
    boolean empty = headOnly || status == 204 || status == 304;
    if (!empty && !HttpUtil.isContentLengthSet(response)) {
      HttpUtil.setTransferEncodingChunked(response, modern);
    }
    CodecChannel out = new CodecChannel(client.link()).speak(new HttpResponseEncoder());
    out.send(response);
    if (!headOnly && isPlainDownload(reply.head)) {
      passOnBytes(reply.route.wire(), HttpUtil.getContentLength(reply.head), mask);
      return;
    }
    HttpContent part;
    do {
      part = reply.route.wire().receive(HttpContent.class, CodecChannel.Step.ALL);
      ByteBuf content = part.content();
      if (mask != null) {
        byte[] bytes =
            ByteBufUtil.getBytes(content, content.readerIndex(), content.readableBytes(), false);
        content = Unpooled.wrappedBuffer(mask.next(bytes, part instanceof LastHttpContent));
      }
      if (content.isReadable()) {
        out.send(new DefaultHttpContent(content));
      }
    } while (!(part instanceof LastHttpContent));
    if (!empty) {
      out.send(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  /** The codecs would allocate for each part, and collecting that slows a download by a third. */
  private void passOnBytes(CodecChannel server, long length, @Nullable ResponseMask mask)
      throws IOException {
    for (long left = length; left > 0; ) {
      byte[] bytes = server.borrow(left);
      left -= bytes.length;
      client.link().write(mask == null ? bytes : mask.next(bytes, left == 0));
    }
  }

  /** The decompressor replaces the length of what it unpacks by chunks. */
  private static boolean isPlainDownload(HttpResponse head) {
    return head.status().equals(HttpResponseStatus.OK)
        && HttpUtil.isContentLengthSet(head)
        && !head.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
  }

  private static boolean isEncoded(HttpResponse head) {
    return Stream.of(HttpHeaderNames.CONTENT_ENCODING, HttpHeaderNames.TRANSFER_ENCODING)
        .flatMap(name -> head.headers().getAll(name).stream())
        .anyMatch(coding -> !coding.matches("(?i)identity|chunked|utf-?8|"));
  }

  private static HttpResponse masked(HttpResponse head, ResponseMask mask) {
    HttpResponseStatus status = head.status();
    HttpResponse response =
        new DefaultHttpResponse(
            HttpVersion.HTTP_1_1,
            new HttpResponseStatus(status.code(), mask.text(status.reasonPhrase())));
    head.headers()
        .forEach(
            header ->
                response.headers().add(mask.text(header.getKey()), mask.text(header.getValue())));
    response.headers().remove(HttpHeaderNames.ACCEPT_RANGES);
    return response;
  }
}
