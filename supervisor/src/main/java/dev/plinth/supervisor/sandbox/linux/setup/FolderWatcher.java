package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.bridge.linux.Inotify;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells of changes to the host's folders. All sessions share it, as a user gets few such queues.
 */
final class FolderWatcher {
  private static @Nullable FolderWatcher shared;

  private final Inotify inotify = new Inotify();
  private final Map<Integer, List<Consumer<String>>> listeners = new HashMap<>();

  private FolderWatcher() throws ErrnoException {}

  static synchronized FolderWatcher shared() throws ErrnoException {
    if (shared == null) {
      shared = new FolderWatcher();
      Background.run(shared::follow);
    }
    return shared;
  }

  /**
   * Starts a watch, and returns what ends it.
   *
   * @param listener gets the name of an entry, or an empty one if anything may have changed. It
   *     must not block.
   */
  synchronized Runnable watch(String folder, Consumer<String> listener) throws ErrnoException {
    int watch = inotify.add(OsText.encode(folder));
    listeners.computeIfAbsent(watch, none -> new ArrayList<>()).add(listener);
    return () -> forget(watch, listener);
  }

  /** On return, the listeners have heard of every change that was complete before the call. */
  synchronized void deliver() throws ErrnoException {
    for (List<Inotify.Event> events = inotify.read(); !events.isEmpty(); events = inotify.read()) {
      for (Inotify.Event event : events) {
        String name = OsText.decode(event.name());
        List<Consumer<String>> concerned =
            event.watch() == Inotify.OVERFLOW
                ? listeners.values().stream().flatMap(List::stream).toList()
                : listeners.getOrDefault(event.watch(), List.of());
        concerned.forEach(listener -> listener.accept(name));
      }
    }
  }

  private synchronized void forget(int watch, Consumer<String> listener) {
    List<Consumer<String>> others = listeners.get(watch);
    if (others != null && others.remove(listener) && others.isEmpty()) {
      listeners.remove(watch);
      inotify.remove(watch);
    }
  }

  private void follow() {
    try {
      while (true) {
        inotify.awaitEvents();
        deliver();
      }
    } catch (ErrnoException e) {
      LoggerFactory.getLogger(FolderWatcher.class)
          .error("changes now show only when a program starts", e);
    }
  }
}
