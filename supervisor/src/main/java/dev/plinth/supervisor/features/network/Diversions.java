package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.network.proxy.AddressRules;
import dev.plinth.supervisor.features.network.proxy.NameServer;
import dev.plinth.supervisor.features.network.proxy.Proxy;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Verdict;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries the connections of one call's clients that know no proxy. The broker connects them to a
 * listener here, one for each destination, and from there they are treated as a proxy's tunnel.
 */
final class Diversions {
  static final int MAX_DESTINATIONS = 256;

  static final int DNS_PORT = 53;

  /** Opens a listener on the commands' loopback. */
  interface Listeners {
    Acceptor open(Acceptor.Handler handler) throws IOException;
  }

  private final AdmittedCall call;
  private final NameTable names;
  private final FetchApproval approval;
  private final AddressRules addresses;
  private final Proxy proxy;
  private final Listeners listeners;
  private final Map<List<Endpoint>, Acceptor> open = new HashMap<>();
  private boolean closed;

  Diversions(
      AdmittedCall call,
      NameTable names,
      FetchApproval approval,
      AddressRules addresses,
      Proxy proxy,
      Listeners listeners) {
    this.call = call;
    this.names = names;
    this.approval = approval;
    this.addresses = addresses;
    this.proxy = proxy;
    this.listeners = listeners;
  }

  /**
   * The port that stands for an address of another machine, or zero if none does.
   *
   * @param routed whether the command's own network could reach a granted address
   */
  int portFor(InetSocketAddress address, boolean routed) throws IOException {
    Endpoint literal = Endpoint.of(address);
    String name = names.nameOf(address.getAddress());
    if (name != null) {
      return portFor(List.of(new Endpoint(name, address.getPort())));
    }
    if (address.getPort() == DNS_PORT && !addresses.grants(address)) {
      return listen(List.of(), new NameServer(this::addressOf));
    }
    boolean granted =
        !literal.isLocal()
            && addresses.granted().stream().anyMatch(pattern -> pattern.matches(literal));
    return granted && !(routed && addresses.grants(address) && !proxy.inspects(literal))
        ? portFor(List.of(literal))
        : 0;
  }

  /** The port that stands for a server, which may go by several names. */
  int portFor(List<Endpoint> server) throws IOException {
    return listen(server, (client, owner) -> proxy.serveDirect(client, server, owner));
  }

  /** Tells {@code released} each port once it is closed. */
  synchronized void close(IntConsumer released) {
    closed = true;
    // A command may connect, send and exit before its connection has been accepted.
    for (Acceptor acceptor : open.values()) {
      var unused =
          Background.after(
              Acceptor.GRACE,
              () -> {
                acceptor.close();
                released.accept(acceptor.port());
              });
    }
  }

  private synchronized int listen(List<Endpoint> server, Acceptor.Handler handler)
      throws IOException {
    Acceptor acceptor = open.get(server);
    if (acceptor == null) {
      if (closed) {
        return 0;
      }
      if (open.size() >= MAX_DESTINATIONS && !server.isEmpty()) {
        call.channel().deny(NetworkDenials.tooManyDestinations(server.get(0)));
        return 0;
      }
      acceptor = listeners.open(handler);
      acceptor.start();
      open.put(server, acceptor);
    }
    return acceptor.port();
  }

  private @Nullable InetAddress addressOf(String asked) {
    Endpoint host;
    try {
      host = new Endpoint(asked, 443);
    } catch (PlinthException noName) {
      return null;
    }
    if (host.isLocal()) {
      return Loopback.V4;
    }
    if (addresses.granted().stream().anyMatch(pattern -> pattern.coversName(host.host()))
        || proxy.inspects(host)
        || approval
                .decide(Call.fetch("https://" + host.urlHost() + "/", call.directory()))
                .verdict()
            == Verdict.ALLOW) {
      return names.addressOf(host.host());
    }
    call.channel().deny(NetworkDenials.unknownName(host.host()));
    return null;
  }
}
