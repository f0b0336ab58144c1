package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.Denial;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;

/** Rules under which nothing outside the session can be reached. */
public final class ClosedNetwork implements NetworkRules {
  @Override
  public Denial judgeConnect(InetSocketAddress address) {
    return closed(Denial.Kind.NETWORK, address.getHostString() + ":" + address.getPort());
  }

  @Override
  public Denial judgeSocket(String path) {
    return closed(Denial.Kind.SOCKET, path);
  }

  @Override
  public boolean exposes(int port) {
    return false;
  }

  @Override
  public void listening(InetSocketAddress address) {}

  @Override
  public Openings openAll() {
    return new Openings(Set.of(), Set.of(), List.of());
  }

  private static Denial closed(Denial.Kind kind, String resource) {
    return new Denial(
        kind, resource, "network.closed", "this call has no network", "Work without it.");
  }
}
