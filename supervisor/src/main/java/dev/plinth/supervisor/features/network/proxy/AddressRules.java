package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.AddressKind;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** Keeps names away from this machine and its neighbours. Pure: it never resolves or connects. */
public record AddressRules(List<HostPattern> granted) {
  /** Reads entries of {@code network.allow}. */
  public static AddressRules of(List<String> entries) {
    return new AddressRules(entries.stream().map(HostPattern::parse).toList());
  }

  /** Whether an entry names the address itself. */
  public boolean grants(InetSocketAddress address) {
    return granted.stream().anyMatch(pattern -> pattern.grants(address));
  }

  /**
   * Those of a host's addresses that may be connected to, in order.
   *
   * @throws ProxyDenied if there is none
   */
  public List<InetSocketAddress> usable(Endpoint target, List<InetAddress> resolved)
      throws ProxyDenied {
    // Granting app.localhost can mean nothing but loopback, and no name server has a say in it.
    boolean namedLocal =
        target.isLocal()
            && granted.stream().anyMatch(pattern -> pattern.isLocal() && pattern.matches(target));
    List<InetSocketAddress> usable =
        resolved.stream()
            .map(address -> new InetSocketAddress(address, target.port()))
            .filter(
                address ->
                    namedLocal
                        || AddressKind.of(address.getAddress()) == AddressKind.PUBLIC
                        || grants(address))
            .toList();
    if (usable.isEmpty()) {
      Endpoint first = Endpoint.of(new InetSocketAddress(resolved.get(0), target.port()));
      String kind = AddressKind.of(resolved.get(0)).description();
      throw new ProxyDenied(
          new Denial(
              Denial.Kind.NETWORK,
              first.toString(),
              "network.address",
              first.equals(target)
                  ? "it is " + kind + " that is not granted"
                  : target.host() + " resolves to " + kind + " that is not granted",
              "If that machine is meant, add \"" + first + "\" to network.allow in the profile."));
    }
    return usable;
  }
}
