package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.Transport;
import java.io.IOException;

/** Serves HTTP and SOCKS5 on one port. Netty is loaded at the first connection. */
public record Proxy(Dialer dialer, Transport outward) implements Acceptor.Handler {
  private static final int SOCKS5_VERSION = 5;

  @Override
  public void serve(Connection link, Acceptor.Adopter owner) throws IOException {
    CodecChannel client = new CodecChannel(link);
    int first = client.peek();
    if (first == SOCKS5_VERSION) {
      SocksClientHandler.serve(client, this, owner);
    } else if (first >= '\n') {
      // Anything lower is no text, and its sender would wait in vain for a line to end.
      new HttpClientHandler(client, this, owner).serve();
    }
  }

  /** Judges a host and opens a way for any bytes to it. */
  CodecChannel tunnel(Endpoint target, Acceptor.Adopter owner) throws IOException {
    dialer.admit(target, "https://" + (target.port() == 443 ? target.urlHost() : target) + "/");
    return dialer.open(outward, target, false, owner).wire();
  }
}
