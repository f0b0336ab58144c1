package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.network.proxy.AddressRules;
import dev.plinth.supervisor.features.network.proxy.Dialer;
import dev.plinth.supervisor.features.network.proxy.HostPolicy;
import dev.plinth.supervisor.features.network.proxy.Proxy;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import dev.plinth.supervisor.features.network.tcp.Transport;
import dev.plinth.supervisor.sandbox.NetworkRules;
import dev.plinth.supervisor.sandbox.NetworkRules.Openings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call's rights. They last until its last process is gone. */
final class CallNetwork implements NetworkRules, AutoCloseable {
  /** From here up lie the ports that systems hand out, and so the ones that test suites use. */
  private static final int FIRST_EPHEMERAL_PORT = 32_768;

  private final AdmittedCall call;
  private final SessionNetwork session;
  private final FetchApproval fetches;
  private final @Nullable CallInspection inspection;
  private final GrantedSockets sockets;
  private final int proxyPort;
  private final Set<InetSocketAddress> unexposed = ConcurrentHashMap.newKeySet();
  private volatile Profile listenProfile;
  private volatile @Nullable AddressRules addresses;
  private @Nullable Acceptor proxy;
  private @Nullable Diversions diversions;
  private @Nullable Proxy proxyHandler;
  private boolean closed;

  CallNetwork(
      AdmittedCall call,
      SessionNetwork session,
      FetchApproval fetches,
      @Nullable CallInspection inspection,
      Nest nest) {
    this.inspection = inspection;
    this.fetches = fetches;
    this.call = call;
    listenProfile = call.profile();
    this.session = session;
    sockets = new GrantedSockets(call, nest);
    try {
      // In the host's network, only holding a port keeps it from others.
      proxyPort = session.isSeparate() ? session.reserveProxyPort() : openProxy(0).port();
    } catch (IOException e) {
      throw new PlinthException(
          "cannot listen on 127.0.0.1 for the proxy ("
              + e.getMessage()
              + "). Check that the loopback interface is up.",
          e);
    }
  }

  int proxyPort() {
    return proxyPort;
  }

  /** Whether the proxy could let any request through that would not have gone directly. */
  boolean mayLeave() {
    return !call.readOnly()
        && (fetches.mayAllowMore()
            || !call.approvedHosts().isEmpty()
            || !addresses().granted().stream().allMatch(HostPattern::isLocal));
  }

  @Override
  public int divert(InetSocketAddress requested) throws IOException {
    InetSocketAddress address = Loopback.arrival(requested);
    int port = address.getPort();
    if (call.readOnly() || port == 0) {
      return 0;
    }
    if (!address.getAddress().isLoopbackAddress() || port == Diversions.DNS_PORT) {
      return diversions().portFor(address, !session.isSeparate());
    }
    // Clients leave out the proxy for loopback, and would miss their credential.
    List<Endpoint> names =
        inspection != null
                && port != proxyPort
                && addresses().grants(address)
                && session.host().mayBeServed(address)
            ? inspection.localNames(Endpoint.of(address))
            : List.of();
    return names.isEmpty() ? 0 : diversions().portFor(names);
  }

  @Override
  public @Nullable Denial judgeConnect(InetSocketAddress requested) {
    InetSocketAddress address = Loopback.arrival(requested);
    if (address.getPort() == 0) {
      // No server has that port. The kernel gives the error.
      return null;
    }
    Endpoint target = Endpoint.of(address);
    if (address.getPort() == proxyPort && address.getAddress().equals(Loopback.V4)) {
      try {
        openProxy(proxyPort).start();
        return null;
      } catch (IOException e) {
        return NetworkDenials.noProxy(target, e);
      }
    }
    boolean granted = !call.readOnly() && addresses().grants(address);
    if (target.isLocal()
        && (session.isCallPort(address.getPort())
            || (!granted && session.leadsOut(address.getPort())))) {
      return NetworkDenials.otherCall(target);
    }
    if (call.readOnly()) {
      return NetworkDenials.readOnly(Denial.Kind.NETWORK, target.toString());
    }
    if (!target.isLocal()) {
      return granted && !session.isSeparate() ? null : NetworkDenials.direct(target);
    }
    if (granted && session.isSeparate()) {
      session.mirror(address, overload(address.getPort()));
    }
    return granted ? null : NetworkDenials.hostPort(target);
  }

  @Override
  public @Nullable Denial judgeSocket(String path) {
    return sockets.judge(path);
  }

  @Override
  public boolean exposes(int port) {
    // The broker asks this before the command listens, when no connection can have reached it.
    if (!session.isSeparate()) {
      session.markServedOnHost(port);
    }
    return !call.readOnly() && listenProfile.listen().contains(port);
  }

  /** Opens the ports that the person has just allowed to servers that are already up. */
  void widen(String sessionId, Profile wider) {
    if (call.sessionId().equals(sessionId)) {
      listenProfile = wider;
      unexposed.stream().filter(server -> exposes(server.getPort())).forEach(this::expose);
    }
  }

  @Override
  public void listening(InetSocketAddress address) {
    int port = address.getPort();
    if (!session.isSeparate()) {
      session.markServedOnHost(port);
    }
    if (!session.isSeparate() || call.readOnly()) {
      return;
    }
    unexposed.add(address);
    if (exposes(port)) {
      unexposed.remove(address);
      expose(address);
    } else if (port < FIRST_EPHEMERAL_PORT && session.shouldHint(port)) {
      call.channel()
          .hint(
              "port %d is open only inside this session. To reach it from outside, add %d to network.listen in the profile. The person can run: plinth allow --session %s --listen %1$d"
                  .formatted(port, port, call.sessionId()));
    }
  }

  @Override
  public Openings openAll() {
    Set<Integer> connect = new HashSet<>(Set.of(proxyPort));
    Set<Integer> listen = call.readOnly() ? Set.of() : Set.copyOf(call.profile().listen());
    Denial noProxy = judgeConnect(new InetSocketAddress(Loopback.V4, proxyPort));
    if (noProxy != null) {
      throw new PlinthException(noProxy.reason() + ". " + noProxy.remedy());
    }
    if (session.isSeparate()) {
      listen.forEach(port -> expose(new InetSocketAddress(Loopback.V6, port)));
    }
    for (HostPattern pattern : addresses().granted()) {
      Endpoint local = pattern.localEndpoint();
      if (local == null) {
        continue;
      }
      for (InetAddress address :
          List.of(
              Loopback.V4, Loopback.V6, Objects.requireNonNullElse(local.address(), Loopback.V4))) {
        if (judgeConnect(new InetSocketAddress(address, local.port())) == null) {
          connect.add(local.port());
        }
      }
    }
    return new Openings(connect, listen, sockets.all());
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (proxy != null) {
      proxy.close();
      session.releaseCallPort(proxyPort);
    }
    if (diversions != null) {
      diversions.close(session::releaseCallPort);
    }
    if (session.isSeparate()) {
      session.releaseProxyPort(proxyPort);
      session.withdraw(this);
    }
  }

  private synchronized void expose(InetSocketAddress server) {
    try {
      if (!closed) {
        session.expose(server, this, overload(server.getPort()));
      }
    } catch (IOException e) {
      call.channel()
          .hint(
              "port %d is open only inside this session, since the host's could not be had (%s). Stop what holds it, or use another port."
                  .formatted(server.getPort(), e.getMessage()));
    }
  }

  private synchronized Acceptor openProxy(int port) throws IOException {
    if (closed) {
      throw new IOException("its call has ended");
    }
    if (proxy == null) {
      proxy = listen(port, (client, owner) -> proxyHandler().serve(client, owner));
    }
    return proxy;
  }

  private synchronized Diversions diversions() throws IOException {
    if (closed) {
      throw new IOException("its call has ended");
    }
    if (diversions == null) {
      diversions =
          new Diversions(
              call,
              session.names,
              fetches,
              addresses(),
              proxyHandler(),
              handler -> listen(0, handler));
    }
    return diversions;
  }

  private Acceptor listen(int port, Acceptor.Handler handler) throws IOException {
    Transport.Listener listener = session.listenForCall(port);
    return new Acceptor(
        listener,
        (client, owner) -> {
          // The host's loopback is open to every user of the machine.
          if (session.isSeparate() || listener.isFromOwnUser(client)) {
            handler.serve(client, owner);
          }
        },
        overload(listener.port()));
  }

  private synchronized Proxy proxyHandler() {
    if (proxyHandler == null) {
      HostPolicy judge =
          call.readOnly()
              ? (target, url) -> NetworkDenials.readOnly(Denial.Kind.NETWORK, target.toString())
              : new HostAnswers(this::judgeHost);
      Dialer dialer =
          new Dialer(addresses(), judge, call.callerEnvironment(), call.channel()::deny);
      proxyHandler = new Proxy(dialer, session.host(), inspection);
    }
    return proxyHandler;
  }

  private @Nullable Denial judgeHost(String url) {
    Denial denial = fetches.judgeFetch(url, call.approvedHosts());
    if (denial == null) {
      Endpoint host = Endpoint.ofUrl(url);
      fetches.recordRequest(CallInspection.record(host, "CONNECT " + host, List.of()));
    }
    return denial;
  }

  private AddressRules addresses() {
    AddressRules known = addresses;
    if (known == null) {
      known =
          AddressRules.of(
              Stream.concat(call.profile().hosts().stream(), call.approvedHosts().stream())
                  .toList());
      addresses = known;
    }
    return known;
  }

  private Runnable overload(int port) {
    return () -> call.channel().deny(NetworkDenials.tooManyConnections(port));
  }
}
