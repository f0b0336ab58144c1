package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.network.credentials.SessionCredentials;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import dev.plinth.supervisor.features.network.tcp.Transport;
import dev.plinth.supervisor.sandbox.Sandbox;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The ways across one session's network boundary, which its calls share. */
final class SessionNetwork implements AutoCloseable {
  /** Above the range from which Linux picks ports, so that nothing takes one by chance. */
  private static final int FIRST_PROXY_PORT = 61_100;

  private static final int PROXY_PORTS = 4096;

  final NameTable names = new NameTable();
  final SessionCredentials credentials;

  private final Sandbox sandbox;
  private final Transport host = Transport.host();
  private final Transport inside;
  private final BitSet proxyPorts = new BitSet();
  private final Map<InetSocketAddress, Acceptor> toHost = new HashMap<>();
  private final Map<Integer, Exposure> fromHost = new HashMap<>();
  private final Set<Integer> hinted = ConcurrentHashMap.newKeySet();
  private final Collection<SessionNetwork> all;

  /** The ports of the host where a command of this session has ever been the server. */
  private final Set<Integer> servedOnHost = ConcurrentHashMap.newKeySet();

  /** Where Plinth listens inside with the rights of one call. */
  private final Set<Integer> callPorts = ConcurrentHashMap.newKeySet();

  private boolean closed;

  SessionNetwork(Sandbox sandbox, Nest nest, Collection<SessionNetwork> all) {
    this.all = all;
    credentials = new SessionCredentials(nest, sandbox);
    this.sandbox = sandbox;
    inside = Transport.inside(sandbox);
  }

  boolean serves(Sandbox other) {
    return sandbox.equals(other);
  }

  boolean isSeparate() {
    return !sandbox.sharesHostNetwork();
  }

  Transport host() {
    return host;
  }

  /** A port for a proxy that is opened later. Only where the network is separate. */
  synchronized int reserveProxyPort() {
    int index = proxyPorts.nextClearBit(0);
    if (index >= PROXY_PORTS) {
      throw new PlinthException(
          "this session has " + PROXY_PORTS + " commands still running. Stop some of its jobs.");
    }
    proxyPorts.set(index);
    return FIRST_PROXY_PORT + index;
  }

  synchronized void releaseProxyPort(int port) {
    proxyPorts.clear(port - FIRST_PROXY_PORT);
  }

  /** Whether the port inside is a call's proxy or a relay to the host, and so no command's own. */
  synchronized boolean leadsOut(int port) {
    return (port >= FIRST_PROXY_PORT && proxyPorts.get(port - FIRST_PROXY_PORT))
        || toHost.keySet().stream().anyMatch(address -> address.getPort() == port);
  }

  synchronized boolean hasSeveralCalls() {
    return proxyPorts.cardinality() > 1;
  }

  void markServedOnHost(int port) {
    servedOnHost.add(port);
  }

  /** Whether a command of any session could be the server on that port of the host. */
  boolean isCommandsOnHost(int port) {
    return all.stream().anyMatch(session -> session.servedOnHost.contains(port));
  }

  /** Opens a listener that is one call's own until {@link #releaseCallPort}. */
  Transport.Listener listenForCall(int wanted) throws IOException {
    Transport.Listener listener = inside.listen(new InetSocketAddress(Loopback.V4, wanted));
    callPorts.add(listener.port());
    return listener;
  }

  void releaseCallPort(int port) {
    callPorts.remove(port);
  }

  /** Whether some call's own listener is on that port of the commands' network. */
  boolean isCallPort(int port) {
    return isSeparate()
        ? callPorts.contains(port)
        : all.stream()
            .anyMatch(session -> !session.isSeparate() && session.callPorts.contains(port));
  }

  /** True only the first time for a port. */
  boolean shouldHint(int port) {
    return hinted.add(port);
  }

  /**
   * Makes a host's server appear at the same address inside, for as long as it listens. Without one
   * the port stays free, and a connection is refused as it would be on the host.
   */
  synchronized void mirror(InetSocketAddress address, Runnable onOverload) {
    if (closed || fromHost.containsKey(address.getPort())) {
      return;
    }
    Acceptor open = toHost.get(address);
    if (!host.mayBeServed(address)) {
      if (open != null) {
        toHost.remove(address);
        open.close();
      }
    } else if (open == null) {
      try {
        toHost.put(address, relay(inside, address, host, () -> List.of(address), onOverload));
      } catch (IOException taken) {
        // The session has a server of its own there, and that one comes first.
      }
    }
  }

  /**
   * Lets the host reach a server inside through the same port of its own loopback.
   *
   * @param holder keeps the way open until {@link #withdraw}
   * @throws IOException if the host's port is taken
   */
  synchronized void expose(InetSocketAddress server, Object holder, Runnable onOverload)
      throws IOException {
    int port = server.getPort();
    if (closed) {
      return;
    }
    markServedOnHost(port);
    Exposure exposure = fromHost.get(port);
    if (exposure == null) {
      exposure = new Exposure(port, onOverload);
      fromHost.put(port, exposure);
      // Otherwise the two relays would feed each other.
      close(toHost, address -> address.getPort() == port);
    }
    exposure.holders.add(holder);
    exposure.servers.add(Loopback.arrival(server));
  }

  synchronized void withdraw(Object holder) {
    fromHost.values().removeIf(exposure -> exposure.release(holder));
  }

  @Override
  public synchronized void close() {
    closed = true;
    fromHost.values().forEach(exposure -> exposure.listeners.forEach(Acceptor::close));
    fromHost.clear();
    // A command may connect, send and exit before its connection has been accepted.
    for (Acceptor relay : toHost.values()) {
      var unused = Background.after(Acceptor.GRACE, relay::close);
    }
    toHost.clear();
  }

  private static void close(
      Map<InetSocketAddress, Acceptor> relays, Predicate<InetSocketAddress> which) {
    for (InetSocketAddress address : relays.keySet().stream().filter(which).toList()) {
      Objects.requireNonNull(relays.remove(address)).close();
    }
  }

  private static Acceptor relay(
      Transport near,
      InetSocketAddress entry,
      Transport far,
      Supplier<List<InetSocketAddress>> servers,
      Runnable onOverload)
      throws IOException {
    Acceptor acceptor =
        new Acceptor(
            near.listen(entry),
            (client, owner) ->
                Connection.relay(client, owner.adopt(far.connectToAny(servers.get()))),
            onOverload);
    acceptor.start();
    return acceptor;
  }

  private final class Exposure {
    private final Set<Object> holders = new HashSet<>();
    private final Set<InetSocketAddress> servers = new CopyOnWriteArraySet<>();
    private final List<Acceptor> listeners = new ArrayList<>();

    Exposure(int port, Runnable onOverload) throws IOException {
      servers.add(new InetSocketAddress(Loopback.V4, port));
      listeners.add(listenOn(Loopback.V4, port, onOverload));
      try {
        listeners.add(listenOn(Loopback.V6, port, onOverload));
      } catch (IOException noIpv6) {
        // Clients that try ::1 first fall back on 127.0.0.1.
      }
    }

    /** True if that was the last holder, and the way is now closed. */
    boolean release(Object holder) {
      holders.remove(holder);
      if (holders.isEmpty()) {
        listeners.forEach(Acceptor::close);
      }
      return holders.isEmpty();
    }

    private Acceptor listenOn(InetAddress address, int port, Runnable onOverload)
        throws IOException {
      return relay(
          host,
          new InetSocketAddress(address, port),
          inside,
          () -> List.copyOf(servers),
          onOverload);
    }
  }
}
