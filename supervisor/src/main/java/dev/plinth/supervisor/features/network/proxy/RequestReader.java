package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.profiles.network.Endpoint;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;

/** Reads requests so strictly that the server cannot see another request than the one judged. */
final class RequestReader {
  static final int MAX_HELD_BODY_BYTES = 1 << 20;

  /** These concern only the connection, or could pick another site or path behind the host. */
  private static final List<String> DROPPED =
      List.of(
          "Connection",
          "Expect",
          "Forwarded",
          "HTTP2-Settings",
          "Keep-Alive",
          "Proxy-Authorization",
          "Proxy-Connection",
          "TE",
          "Trailer",
          "Upgrade",
          "X-Forwarded-Host",
          "X-Host",
          "X-Original-URL",
          "X-Rewrite-URL");

  private RequestReader() {}

  static HttpRequestDecoder decoder() {
    return new HttpRequestDecoder(CodecChannel.httpLimits()) {
      @Override
      protected void handleTransferEncodingChunkedWithContentLength(HttpMessage message) {
        throw new IllegalArgumentException("it has both a length and chunks.");
      }
    };
  }

  /** Where a request inside a tunnel leads, which must be one of the tunnel's own names. */
  static WebAddress addressOf(HttpRequest request, boolean secure, List<Endpoint> names)
      throws ProtocolException {
    List<String> hosts = request.headers().getAll(HttpHeaderNames.HOST);
    if (hosts.size() != 1 || !request.uri().startsWith("/")) {
      throw new ProtocolException("it needs one Host header, and a path that starts with /.");
    }
    Endpoint host = Endpoint.parse(hosts.get(0), secure ? 443 : 80);
    if (!names.contains(host)) {
      throw new ProtocolException(
          "its Host header names " + host + ", but its connection is to " + names.get(0) + ".");
    }
    String path = new String(request.uri().getBytes(ISO_8859_1), UTF_8);
    return WebAddress.parse((secure ? "https://" : "http://") + host + path);
  }

  /** Checks the head and reads the start of the body. The rest stays in {@code client}. */
  static SeenRequest read(HttpRequest request, WebAddress address, CodecChannel client)
      throws IOException {
    HttpHeaders headers = request.headers();
    String method = request.method().name();
    if (!method.matches("[A-Z][A-Z-]*") || method.matches("TRAC[EK]|CONNECT")) {
      throw new ProtocolException("its method is not in capitals, or is TRACE or CONNECT.");
    }
    List<String> codings = headers.getAll(HttpHeaderNames.TRANSFER_ENCODING);
    if (!codings.isEmpty()
        && (!String.join(",", codings).equalsIgnoreCase("chunked")
            || headers.contains(HttpHeaderNames.CONTENT_LENGTH)
            || !request.protocolVersion().equals(HttpVersion.HTTP_1_1))) {
      throw new ProtocolException("the length of its body is ambiguous.");
    }
    if (HttpUtil.is100ContinueExpected(request)) {
      client.link().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
    }
    DROPPED.forEach(headers::remove);
    // Many servers read an underscore as a hyphen, and would see a header that was not judged.
    for (String name : headers.names()) {
      if (name.contains("_")
          && name.matches("(?i)(content|transfer|x.(http|method|forwarded|original|rewrite)).*")) {
        throw new ProtocolException("its header " + name + " has an underscore.");
      }
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    HttpContent part;
    do {
      part = client.receive(HttpContent.class, CodecChannel.Step.ALL);
      body.writeBytes(ByteBufUtil.getBytes(part.content()));
    } while (!(part instanceof LastHttpContent) && body.size() <= MAX_HELD_BODY_BYTES);
    return new SeenRequest(
        method,
        address.secure(),
        address.target(),
        address.path(),
        headers,
        body.toByteArray(),
        part instanceof LastHttpContent);
  }
}
