package dev.plinth.supervisor.linux;

import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.FilteredFiles;
import dev.plinth.supervisor.broker.ProtectedReads;
import dev.plinth.supervisor.containment.Launch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What a session has worked out and built to hide secrets, kept from one command to the next. */
final class HostViews {
  private static final int MAX_REMEMBERED = 4;
  private static final int MAX_VIEWS = 8;

  private record Sorted(FileLayout layout, FilteredFiles filtered, ProtectedReads reads) {}

  private final Deque<Sorted> sorted = new ArrayDeque<>();
  private final List<HostView> views = new ArrayList<>();
  private @Nullable ProtectedReads unbuildable;

  synchronized ProtectedReads protectedReads(
      FileRules rules, List<String> kept, Predicate<String> visible) {
    FileLayout layout = rules.layout();
    FilteredFiles filtered = rules.filtered();
    for (Sorted known : sorted) {
      if (known.layout().equals(layout) && known.filtered().equals(filtered)) {
        return known.reads();
      }
    }
    ProtectedReads reads = new ProtectedReads(rules, kept, visible);
    sorted.addFirst(new Sorted(layout, filtered, reads));
    if (sorted.size() > MAX_REMEMBERED) {
      sorted.removeLast();
    }
    return reads;
  }

  /**
   * A view for one command, which must release it. Null if none is needed or none can be built.
   *
   * @param readOnly whether the mounts must refuse changes themselves
   */
  synchronized @Nullable HostView acquire(Ground ground, Launch launch, boolean readOnly)
      throws IOException {
    FileRules rules = launch.files();
    ProtectedReads reads = ground.protectedReads(rules);
    Namespaces namespaces = ground.namespaces();
    if (namespaces == null
        || reads.isEmpty()
        || (unbuildable != null && unbuildable.hasSamePaths(reads))) {
      return null;
    }
    for (HostView view : views) {
      if (view.reads.hasSamePaths(reads) && view.acquire(launch)) {
        return view;
      }
    }
    for (HostView idle : views.stream().filter(HostView::isIdle).toList()) {
      views.remove(idle);
      idle.remove();
    }
    if (views.size() == MAX_VIEWS) {
      return null;
    }
    HostView view = new HostView(ground, reads);
    try {
      view.build(namespaces, rules, readOnly);
    } catch (IOException e) {
      LoggerFactory.getLogger(HostViews.class).debug("secrets are hidden without mirrors", e);
      unbuildable = reads;
      view.remove();
      return null;
    }
    views.add(view);
    return view.acquire(launch) ? view : null;
  }

  synchronized void close() {
    views.forEach(HostView::close);
  }
}
