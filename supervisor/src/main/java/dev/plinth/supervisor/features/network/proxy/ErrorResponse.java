package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.network.tcp.Connection;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The proxy's own last words to an HTTP client. */
final class ErrorResponse {
  static final Duration PARTING = Duration.ofSeconds(2);

  private ErrorResponse() {}

  static void send(CodecChannel client, HttpResponseStatus status, @Nullable String text)
      throws IOException {
    byte[] body = (SafeText.line(String.valueOf(text)) + "\n").getBytes(UTF_8);
    FullHttpResponse response =
        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8");
    HttpUtil.setContentLength(response, body.length);
    HttpUtil.setKeepAlive(response, false);
    client.speak(new HttpResponseEncoder()).send(response);
    // Closing with an upload unread would reset the connection and lose the response.
    Connection link = client.link();
    link.endOutput();
    Future<?> timeout = Background.after(PARTING, link::close);
    byte[] discarded = new byte[Connection.BUFFER_BYTES];
    while (link.read(discarded) > 0) {
      // Until the client has read the response and closes.
    }
    timeout.cancel(false);
  }
}
