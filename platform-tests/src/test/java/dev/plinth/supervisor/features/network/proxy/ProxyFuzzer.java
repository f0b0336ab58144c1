package dev.plinth.supervisor.features.network.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.credentials.ResponseMask;
import dev.plinth.supervisor.features.network.credentials.VariableCredential;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Any bytes, as a request to a credential's host, as a DNS query and as a response's body. A
 * request is refused, or is sent on as exactly one request with the secret only in a header.
 */
public final class ProxyFuzzer {
  private static final Endpoint HOST = new Endpoint("api.test", 443);
  private static final String SECRET = "abab-secret-abab";
  private static final VariableCredential CREDENTIAL =
      new VariableCredential(
          new CredentialEntry("TOKEN", List.of(HOST), List.of()), "PLACE", () -> SECRET);

  private ProxyFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    checkMask(input);
    try {
      new NameServer(name -> Loopback.V4).serve(new Replay(input), link -> link);
    } catch (IOException ended) {
      // Every input ends, or is malformed.
    }
    SeenRequest request;
    try {
      request = read(new CodecChannel(new Replay(input)));
    } catch (IOException | PlinthException refused) {
      return;
    }
    try {
      checkSentOn(request);
    } catch (IOException e) {
      throw new AssertionError("what the proxy sent is no request", e);
    }
  }

  private static SeenRequest read(CodecChannel client) throws IOException {
    HttpRequest head =
        client.speak(RequestReader.decoder()).receive(HttpRequest.class, CodecChannel.Step.LINE);
    return RequestReader.read(head, RequestReader.addressOf(head, true, List.of(HOST)), client);
  }

  private static void checkSentOn(SeenRequest request) throws IOException {
    boolean reads = RequestEffects.onlyReads(request);
    CREDENTIAL.swap(request.headers());
    Replay server = new Replay(new byte[0]);
    CodecChannel out = new CodecChannel(server).speak(new HttpRequestEncoder());
    HttpRequest head =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.valueOf(request.method()), "/", request.headers());
    new WebAddress(true, HOST, request.path()).address(head, null);
    out.send(head);
    out.send(new DefaultHttpContent(Unpooled.wrappedBuffer(request.body())));
    out.send(LastHttpContent.EMPTY_LAST_CONTENT);

    CodecChannel arrived = new CodecChannel(new Replay(server.written.toByteArray()));
    SeenRequest again = read(arrived);
    assertThat(again.method() + again.url()).isEqualTo(request.method() + request.url());
    assertThat(again.body()).isEqualTo(request.body());
    assertThat(RequestEffects.onlyReads(again)).isEqualTo(reads);
    assertThatThrownBy(() -> arrived.receive(Object.class, CodecChannel.Step.ALL))
        .isInstanceOf(EOFException.class);
  }

  /** However a body is cut into parts, it is masked as if it had come whole. */
  private static void checkMask(byte[] input) {
    String text = new String(input, ISO_8859_1).replace("!", SECRET);
    byte[] body = text.getBytes(ISO_8859_1);
    ResponseMask mask = new ResponseMask(List.of(SECRET));
    ByteArrayOutputStream masked = new ByteArrayOutputStream();
    int size = 1 + input.length % 23;
    for (int at = 0; at < body.length; at += size) {
      masked.writeBytes(
          mask.next(Arrays.copyOfRange(body, at, Math.min(body.length, at + size)), false));
    }
    masked.writeBytes(mask.next(new byte[0], true));
    assertThat(masked.toString(ISO_8859_1))
        .isEqualTo(mask.text(text))
        .hasSameSizeAs(text)
        .doesNotContain(SECRET);
  }

  private static final class Replay implements Connection {
    final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final ByteArrayInputStream input;

    Replay(byte[] bytes) {
      input = new ByteArrayInputStream(bytes);
    }

    @Override
    public int read(byte[] buffer) {
      return input.readNBytes(buffer, 0, buffer.length);
    }

    @Override
    public void write(byte[] bytes) {
      written.writeBytes(bytes);
    }

    @Override
    public void endOutput() {}

    @Override
    public void close() {}
  }
}
