package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.session.CallResult.Change;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The net effect of a call on each path, up to a bound. */
final class ChangedFiles implements ChangeWatcher {
  private static final int MAX_PATHS = 10_000;

  private final NavigableMap<String, Change> changes = new TreeMap<>();

  /** The targets of renames under way that replace something. */
  private final Set<String> replaced = new HashSet<>();

  private boolean complete = true;

  private volatile Supplier<ChangedFiles> audience = () -> this;

  /** From now on, each change goes to whichever list this gives. */
  void forwardTo(Supplier<ChangedFiles> other) {
    audience = other;
  }

  @Override
  public void before(FileChange change) {
    audience.get().expect(change);
  }

  @Override
  public void after(FileChange change) {
    audience.get().add(change);
  }

  @Override
  public synchronized void missed() {
    complete = false;
  }

  private synchronized void expect(FileChange change) {
    if (change.kind() == FileChange.Kind.RENAME && complete) {
      replaced.remove(change.path());
      if (replaced.size() < MAX_PATHS
          && Files.exists(OsText.path(change.path()), LinkOption.NOFOLLOW_LINKS)) {
        replaced.add(change.path());
      }
    }
  }

  private synchronized void add(FileChange change) {
    String path = change.path();
    String source = Objects.requireNonNullElse(change.source(), path);
    switch (change.kind()) {
      case CREATE -> note(path, Change.CREATED);
      case WRITE, METADATA -> note(path, Change.MODIFIED);
      case DELETE -> note(path, Change.DELETED);
      case EXCHANGE -> {
        note(path, Change.MODIFIED);
        note(source, Change.MODIFIED);
      }
      case RENAME -> {
        note(source, Change.DELETED);
        note(path, replaced.remove(path) ? Change.MODIFIED : Change.CREATED);
        if (change.directory()) {
          carry(source, path);
        }
      }
    }
  }

  /** The changes since this was last called. */
  synchronized Map<String, Change> drain() {
    Map<String, Change> taken = Collections.unmodifiableMap(new TreeMap<>(changes));
    changes.clear();
    return taken;
  }

  synchronized boolean isComplete() {
    return complete;
  }

  private void carry(String from, String to) {
    Map<String, Change> below = changes.subMap(from + "/", from + (char) ('/' + 1));
    Map<String, Change> moved = new HashMap<>(below);
    below.clear();
    moved.forEach(
        (path, change) -> {
          if (change != Change.DELETED) {
            note(to + path.substring(from.length()), change);
          }
        });
  }

  private void note(String path, Change now) {
    Change earlier = changes.get(path);
    if (earlier == null && changes.size() >= MAX_PATHS) {
      complete = false;
    } else if (earlier == null) {
      changes.put(path, now);
    } else if (earlier != Change.CREATED) {
      changes.put(path, now == Change.DELETED ? now : Change.MODIFIED);
    } else if (now == Change.DELETED) {
      changes.remove(path);
    }
  }
}
