package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import java.util.HashMap;
import java.util.Map;

/** A set of files, each held open so that its inode number cannot pass to someone else's file. */
public final class HeldInodes implements AutoCloseable {
  private final Map<Stat.Identity, Descriptor> pins = new HashMap<>();
  private boolean closed;

  /** Takes ownership of the descriptor. */
  public synchronized void add(Descriptor pin) throws ErrnoException {
    try (pin) {
      pins.values().removeIf(HeldInodes::releaseIfRemoved);
      if (!closed) {
        pins.computeIfAbsent(
            Stat.of(pin.number()).identity(), file -> new Descriptor(pin.release()));
      }
    }
  }

  public synchronized boolean contains(Stat file) {
    // A terminal's number passes on even while it is held, once its master has closed.
    return pins.computeIfPresent(file.identity(), (key, pin) -> releaseIfRemoved(pin) ? null : pin)
        != null;
  }

  @Override
  public synchronized void close() {
    closed = true;
    pins.values().forEach(Descriptor::close);
    pins.clear();
  }

  private static boolean releaseIfRemoved(Descriptor pin) {
    boolean removed;
    try {
      removed = Stat.of(pin.number()).links() == 0;
    } catch (ErrnoException stale) {
      removed = true;
    }
    if (removed) {
      pin.close();
    }
    return removed;
  }
}
