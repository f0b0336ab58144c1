package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.broker.HeldInodes;
import java.util.LinkedHashSet;
import java.util.Set;

/** The sockets that a session's commands have bound, and so may connect to. */
final class OwnEndpoints {
  /** Past this many, the oldest are forgotten, and so closed to the session. */
  private static final int MAX_REMEMBERED = 16_384;

  private record Port(int number) {}

  private record AbstractName(String bytes) {}

  private record ListeningSocket(long inode) {}

  final HeldInodes files = new HeldInodes();
  private final Set<Object> known = new LinkedHashSet<>();

  void addListener(int port, long inode) {
    remember(new Port(port));
    addListener(inode);
  }

  void addListener(long inode) {
    remember(new ListeningSocket(inode));
  }

  void addAbstract(byte[] address) {
    remember(new AbstractName(OsText.decode(address)));
  }

  synchronized boolean listenedOn(int port) {
    return known.contains(new Port(port));
  }

  synchronized boolean isListener(long inode) {
    return known.contains(new ListeningSocket(inode));
  }

  synchronized boolean hasAbstract(byte[] address) {
    return known.contains(new AbstractName(OsText.decode(address)));
  }

  private synchronized void remember(Object endpoint) {
    known.remove(endpoint);
    known.add(endpoint);
    if (known.size() > MAX_REMEMBERED) {
      known.remove(known.iterator().next());
    }
  }
}
