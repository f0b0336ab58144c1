package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.network.Endpoint;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.socksx.v5.DefaultSocks5CommandRequest;
import io.netty.handler.codec.socksx.v5.DefaultSocks5InitialRequest;
import io.netty.handler.codec.socksx.v5.DefaultSocks5PasswordAuthRequest;
import io.netty.handler.codec.socksx.v5.Socks5AddressType;
import io.netty.handler.codec.socksx.v5.Socks5AuthMethod;
import io.netty.handler.codec.socksx.v5.Socks5ClientEncoder;
import io.netty.handler.codec.socksx.v5.Socks5CommandResponse;
import io.netty.handler.codec.socksx.v5.Socks5CommandResponseDecoder;
import io.netty.handler.codec.socksx.v5.Socks5CommandType;
import io.netty.handler.codec.socksx.v5.Socks5InitialResponse;
import io.netty.handler.codec.socksx.v5.Socks5InitialResponseDecoder;
import io.netty.handler.codec.socksx.v5.Socks5PasswordAuthResponse;
import io.netty.handler.codec.socksx.v5.Socks5PasswordAuthResponseDecoder;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;

/** Asks an upstream proxy for a tunnel. */
final class UpstreamHandshake {
  private UpstreamHandshake() {}

  static void open(CodecChannel wire, Upstream upstream, Endpoint target) throws IOException {
    if (upstream.speaksHttp()) {
      connect(wire, upstream, target);
    } else {
      greet(wire, upstream);
      command(wire, target);
    }
  }

  private static void connect(CodecChannel wire, Upstream upstream, Endpoint target)
      throws IOException {
    wire.speak(new HttpRequestEncoder(), new HttpResponseDecoder(CodecChannel.httpLimits()));
    HttpRequest request =
        new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.CONNECT, target.toString());
    request.headers().set("Host", target.toString());
    String authorization = upstream.authorization();
    if (authorization != null) {
      request.headers().set(HttpHeaderNames.PROXY_AUTHORIZATION, authorization);
    }
    wire.send(request);
    HttpResponse response = wire.receive(HttpResponse.class, CodecChannel.Step.LINE);
    if (response.status().codeClass() != HttpStatusClass.SUCCESS) {
      throw new IOException("it answered " + response.status());
    }
  }

  private static void greet(CodecChannel wire, Upstream upstream) throws IOException {
    String user = upstream.user();
    wire.speak(Socks5ClientEncoder.DEFAULT, new Socks5InitialResponseDecoder())
        .send(
            new DefaultSocks5InitialRequest(
                user == null
                    ? List.of(Socks5AuthMethod.NO_AUTH)
                    : List.of(Socks5AuthMethod.NO_AUTH, Socks5AuthMethod.PASSWORD)));
    Socks5AuthMethod method =
        wire.receive(Socks5InitialResponse.class, CodecChannel.Step.BYTE).authMethod();
    if (method.equals(Socks5AuthMethod.NO_AUTH)) {
      return;
    }
    if (user == null || !method.equals(Socks5AuthMethod.PASSWORD)) {
      throw new IOException("it wants a login that its URL does not give");
    }
    wire.speak(Socks5ClientEncoder.DEFAULT, new Socks5PasswordAuthResponseDecoder())
        .send(new DefaultSocks5PasswordAuthRequest(user, upstream.password()));
    if (!wire.receive(Socks5PasswordAuthResponse.class, CodecChannel.Step.BYTE)
        .status()
        .isSuccess()) {
      throw new IOException("it refused the login");
    }
  }

  private static void command(CodecChannel wire, Endpoint target) throws IOException {
    InetAddress address = target.address();
    Socks5AddressType type =
        address == null
            ? Socks5AddressType.DOMAIN
            : address instanceof Inet4Address ? Socks5AddressType.IPv4 : Socks5AddressType.IPv6;
    wire.speak(Socks5ClientEncoder.DEFAULT, new Socks5CommandResponseDecoder())
        .send(
            new DefaultSocks5CommandRequest(
                Socks5CommandType.CONNECT, type, target.host(), target.port()));
    Socks5CommandResponse response =
        wire.receive(Socks5CommandResponse.class, CodecChannel.Step.BYTE);
    if (!response.status().isSuccess()) {
      throw new IOException("it answered " + response.status());
    }
  }
}
