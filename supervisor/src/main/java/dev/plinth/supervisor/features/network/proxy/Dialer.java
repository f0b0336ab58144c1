package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import dev.plinth.supervisor.features.network.tcp.JavaTransport;
import dev.plinth.supervisor.features.network.tcp.Loopback;
import dev.plinth.supervisor.features.network.tcp.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one way out: judges a host, resolves it, and connects to an address that it judged. */
public final class Dialer {
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(60);

  private final AddressRules addresses;
  private final HostPolicy judge;
  private final Map<String, String> callerEnvironment;
  private final Consumer<Denial> denials;

  /**
   * Makes a dialer with one call's rights.
   *
   * @param callerEnvironment read for an upstream proxy
   */
  public Dialer(
      AddressRules addresses,
      HostPolicy judge,
      Map<String, String> callerEnvironment,
      Consumer<Denial> denials) {
    this.addresses = addresses;
    this.judge = judge;
    this.callerEnvironment = callerEnvironment;
    this.denials = denials;
  }

  /**
   * An open way to a host.
   *
   * @param forwarder the upstream proxy if it expects whole URLs; null if the far end is the host
   */
  record Route(CodecChannel wire, @Nullable Upstream forwarder) {}

  /** Passes if the host may be contacted. Nothing is resolved, since a query can carry data. */
  void admit(Endpoint target, String url) throws ProxyDenied {
    checkAddress(target);
    Denial denial = judge.judge(target, url);
    if (denial != null) {
      denials.accept(denial);
      throw new ProxyDenied(denial);
    }
  }

  /** Nobody is asked about an address that would be refused afterwards. */
  void checkAddress(Endpoint target) throws ProxyDenied {
    if (target.isLocal() || target.address() != null) {
      usable(target, spelt(target));
    }
  }

  /**
   * Connects to a host that was admitted.
   *
   * @param plain whether plain HTTP requests follow, rather than a tunnel's bytes
   */
  Route open(Transport transport, Endpoint target, boolean plain, Acceptor.Adopter owner)
      throws IOException {
    Upstream upstream = Upstream.choose(callerEnvironment, target, plain || target.port() == 80);
    if (upstream == null) {
      return new Route(
          new CodecChannel(owner.adopt(transport.connectToAny(usable(target, resolve(target))))),
          null);
    }
    try {
      return viaUpstream(transport, upstream, target, plain, owner);
    } catch (IOException e) {
      throw new IOException(upstream + " failed: " + e.getMessage(), e);
    }
  }

  /** The upstream proxy resolves the name: behind one, this machine often cannot. */
  private static Route viaUpstream(
      Transport transport,
      Upstream upstream,
      Endpoint target,
      boolean plain,
      Acceptor.Adopter owner)
      throws IOException {
    Endpoint proxy = upstream.endpoint();
    boolean tls = upstream.protocol() == Upstream.Protocol.HTTPS;
    Connection link =
        owner.adopt(
            (tls ? new JavaTransport() : transport)
                .connectToAny(
                    resolve(proxy).stream()
                        .map(address -> new InetSocketAddress(address, proxy.port()))
                        .toList()));
    Future<?> timeout = Background.after(HANDSHAKE_TIMEOUT, link::close);
    try {
      CodecChannel wire = new CodecChannel(tls ? JavaTransport.secure(link, proxy) : link);
      if (plain && upstream.speaksHttp()) {
        return new Route(wire, upstream);
      }
      UpstreamHandshake.open(wire, upstream, target);
      return new Route(wire, null);
    } finally {
      timeout.cancel(false);
    }
  }

  private List<InetSocketAddress> usable(Endpoint target, List<InetAddress> resolved)
      throws ProxyDenied {
    try {
      return addresses.usable(target, resolved);
    } catch (ProxyDenied refusal) {
      denials.accept(refusal.denial());
      throw refusal;
    }
  }

  private static List<InetAddress> resolve(Endpoint target) throws UnknownHostException {
    return target.isLocal() || target.address() != null
        ? spelt(target)
        : List.of(InetAddress.getAllByName(target.host()));
  }

  /** The addresses of a literal or a localhost name. */
  private static List<InetAddress> spelt(Endpoint target) {
    InetAddress literal = target.address();
    return literal == null ? List.of(Loopback.V4, Loopback.V6) : List.of(literal);
  }
}
