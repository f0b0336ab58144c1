package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.broker.ProtectedReads;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What a session has worked out and built to hide secrets, kept from one command to the next. */
public final class HostViews {
  private static final int MAX_REMEMBERED = 32;
  private static final int MAX_VIEWS = 8;
  private static final int MAX_ATTEMPTS = 3;

  private record Sorted(List<Object> key, ProtectedReads reads) {}

  /** Shared by all sessions, since a command without one starts a session of its own. */
  private static final Deque<Sorted> SORTED = new ArrayDeque<>();

  private final List<HostView> views = new ArrayList<>();
  private @Nullable ProtectedReads unbuildable;
  private boolean closed;

  static synchronized ProtectedReads protectedReads(
      FileRules rules, List<String> kept, @Nullable Namespaces namespaces) {
    Object carried = namespaces == null ? "the host's own" : namespaces.carried();
    List<Object> key = List.of(kept, carried, rules.filtered(), rules.layout());
    for (Sorted known : SORTED) {
      if (known.key().equals(key)) {
        return known.reads();
      }
    }
    ProtectedReads reads =
        new ProtectedReads(rules, kept, path -> namespaces == null || namespaces.isVisible(path));
    SORTED.addFirst(new Sorted(key, reads));
    if (SORTED.size() > MAX_REMEMBERED) {
      SORTED.removeLast();
    }
    return reads;
  }

  /**
   * A view for one command, which must release it. Null if none is needed or none can be built.
   *
   * @param readOnly whether the mounts must refuse changes themselves
   */
  public @Nullable HostView acquire(SessionSetup setup, Launch launch, boolean readOnly)
      throws IOException {
    return acquire(setup, launch, launch.files(), readOnly);
  }

  /** Builds the view that a brokered command with these rules would ask for, and leaves it idle. */
  public synchronized void prepare(SessionSetup setup, FileRules rules) throws IOException {
    HostView view = closed ? null : acquire(setup, this, rules, false);
    if (view != null) {
      view.release(this);
    }
  }

  private synchronized @Nullable HostView acquire(
      SessionSetup setup, Object user, FileRules rules, boolean readOnly) throws IOException {
    ProtectedReads reads = setup.protectedReads(rules);
    Namespaces namespaces = setup.namespaces();
    if (namespaces == null
        || reads.isEmpty()
        || (unbuildable != null && unbuildable.hasSamePaths(reads))) {
      return null;
    }
    for (HostView view : views) {
      if (view.reads.hasSamePaths(reads) && view.acquire(user, rules)) {
        return view;
      }
    }
    for (HostView idle : views.stream().filter(HostView::isIdle).toList()) {
      views.remove(idle);
      idle.remove();
    }
    for (int attempt = 1; ; attempt++) {
      try {
        return build(new HostView(setup, reads), namespaces, user, rules, readOnly);
      } catch (UnmirrorableException e) {
        LoggerFactory.getLogger(HostViews.class).debug("secrets are hidden without mirrors", e);
        unbuildable = reads;
        return null;
      } catch (IOException e) {
        if (!readOnly) {
          LoggerFactory.getLogger(HostViews.class).info("one command runs without mirrors", e);
          return null;
        }
        // Without a broker, nothing else would hide a secret that is saved meanwhile.
        if (attempt == MAX_ATTEMPTS) {
          throw new IOException(
              "keep the secrets in your home hidden ("
                  + e.getMessage()
                  + "). Try again with fewer commands running, or raise the fs.inotify limits",
              e);
        }
      }
    }
  }

  private HostView build(
      HostView view, Namespaces namespaces, Object user, FileRules rules, boolean readOnly)
      throws IOException {
    if (views.size() == MAX_VIEWS) {
      throw new IOException("the session has " + MAX_VIEWS + " views of it in use");
    }
    try {
      view.build(namespaces, rules, readOnly);
      if (!view.acquire(user, rules)) {
        throw new IOException("it changed while it was being read");
      }
    } catch (IOException e) {
      view.remove();
      throw e;
    }
    views.add(view);
    return view;
  }

  public synchronized void close() {
    closed = true;
    views.forEach(HostView::close);
  }
}
