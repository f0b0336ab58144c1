package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.Transport;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serves HTTP and SOCKS5 on one port. Netty is loaded at the first connection. */
public record Proxy(Dialer dialer, Transport outward, @Nullable Inspection inspection)
    implements Acceptor.Handler {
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

  /** Serves a client that believes it has reached the server of those names itself. */
  public void serveDirect(Connection link, List<Endpoint> names, Acceptor.Adopter owner)
      throws IOException {
    open(names, owner).carry(new CodecChannel(link));
  }

  public boolean inspects(Endpoint target) {
    return inspection != null && inspection.covers(target);
  }

  /** A way to a host, which the client may be told about before it is used. */
  interface Tunnel {
    void carry(CodecChannel client) throws IOException;
  }

  /** A host whose requests are seen is judged with each of them, and any other host now. */
  Tunnel open(List<Endpoint> names, Acceptor.Adopter owner) throws IOException {
    Endpoint target = names.get(0);
    if (inspection == null || !inspection.covers(target)) {
      CodecChannel server = tunnel(target, owner);
      return client -> client.tunnelTo(server);
    }
    dialer.checkAddress(target);
    return client -> {
      // Neither HTTP nor TLS starts with a zero, but PostgreSQL does.
      if (client.peek() == 0) {
        client.tunnelTo(tunnel(target, owner));
      } else {
        InspectedClient.serve(client, names, this, inspection, owner);
      }
    };
  }

  /** Judges a host and opens a way for any bytes to it. */
  private CodecChannel tunnel(Endpoint target, Acceptor.Adopter owner) throws IOException {
    dialer.admit(target, "https://" + (target.port() == 443 ? target.urlHost() : target) + "/");
    return dialer.open(outward, target, false, owner).wire();
  }
}
