package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import io.netty.handler.codec.socksx.v5.DefaultSocks5CommandResponse;
import io.netty.handler.codec.socksx.v5.DefaultSocks5InitialResponse;
import io.netty.handler.codec.socksx.v5.Socks5AddressType;
import io.netty.handler.codec.socksx.v5.Socks5AuthMethod;
import io.netty.handler.codec.socksx.v5.Socks5CommandRequest;
import io.netty.handler.codec.socksx.v5.Socks5CommandRequestDecoder;
import io.netty.handler.codec.socksx.v5.Socks5CommandStatus;
import io.netty.handler.codec.socksx.v5.Socks5CommandType;
import io.netty.handler.codec.socksx.v5.Socks5InitialRequest;
import io.netty.handler.codec.socksx.v5.Socks5InitialRequestDecoder;
import io.netty.handler.codec.socksx.v5.Socks5ServerEncoder;
import java.io.IOException;
import java.util.List;

/** One SOCKS5 client. Only CONNECT is offered: no BIND and no UDP. */
final class SocksClientHandler {
  private SocksClientHandler() {}

  static void serve(CodecChannel client, Proxy proxy, Acceptor.Adopter owner) throws IOException {
    client.speak(Socks5ServerEncoder.DEFAULT, new Socks5InitialRequestDecoder());
    Socks5InitialRequest greeting =
        client.receive(Socks5InitialRequest.class, CodecChannel.Step.BYTE);
    if (!greeting.authMethods().contains(Socks5AuthMethod.NO_AUTH)) {
      client.send(new DefaultSocks5InitialResponse(Socks5AuthMethod.UNACCEPTED));
      return;
    }
    client.send(new DefaultSocks5InitialResponse(Socks5AuthMethod.NO_AUTH));

    client.speak(Socks5ServerEncoder.DEFAULT, new Socks5CommandRequestDecoder());
    Socks5CommandRequest request =
        client.receive(Socks5CommandRequest.class, CodecChannel.Step.BYTE);
    if (!request.type().equals(Socks5CommandType.CONNECT)) {
      reply(client, Socks5CommandStatus.COMMAND_UNSUPPORTED);
      return;
    }
    Proxy.Tunnel tunnel;
    try {
      tunnel = proxy.open(List.of(new Endpoint(request.dstAddr(), request.dstPort())), owner);
    } catch (IOException | PlinthException e) {
      reply(
          client,
          e instanceof ProxyDenied
              ? Socks5CommandStatus.FORBIDDEN
              : Socks5CommandStatus.HOST_UNREACHABLE);
      return;
    }
    reply(client, Socks5CommandStatus.SUCCESS);
    tunnel.carry(client);
  }

  private static void reply(CodecChannel client, Socks5CommandStatus status) throws IOException {
    client.send(new DefaultSocks5CommandResponse(status, Socks5AddressType.IPv4));
  }
}
