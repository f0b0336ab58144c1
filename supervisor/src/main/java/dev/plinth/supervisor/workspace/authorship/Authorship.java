package dev.plinth.supervisor.workspace.authorship;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Nest;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One workspace's marks, shared by all its commands and saved in the nest. Losing them is safe for
 * what was made or edited: such a file counts as someone's work again.
 */
final class Authorship {
  /** Past this, nothing more is remembered as made. */
  private static final int MAX_NAMES = 600_000;

  /** Less, so that a running command always has room. */
  static final int MAX_SAVED_NAMES = 500_000;

  /** So few are written before the caller gets its result, and so outlast a kill. */
  private static final int MAX_SAVED_AT_ONCE = 5_000;

  /** The version is the file's name, so no build reads or replaces a newer one's marks. */
  private static final String FORMAT = "marks-2";

  /** It has no change times, and is read until there is a newer file. */
  private static final String FIRST_FORMAT = "marks-1";

  private static final Duration SAVE_DELAY = Duration.ofSeconds(1);
  private static final Duration CHECKPOINT_DELAY = Duration.ofMillis(250);
  private static final Map<Path, SoftReference<Authorship>> LOADED = new HashMap<>();

  private final Path file;
  private final Object saving = new Object();
  private PathTree<Mark> marks = new PathTree<>();
  private boolean unsaved;
  private boolean overflowed;

  /** The file as this supervisor last read or wrote it. */
  private @Nullable FileStat known;

  private Authorship(Path file) {
    this.file = file;
  }

  static Authorship of(Nest nest, Path workspace) {
    Path file = WorkspaceData.directory(nest, workspace).resolve(FORMAT);
    synchronized (LOADED) {
      SoftReference<Authorship> reference = LOADED.get(file);
      Authorship authorship = reference == null ? null : reference.get();
      if (authorship == null) {
        authorship = new Authorship(file);
        LOADED.values().removeIf(other -> other.get() == null);
        LOADED.put(file, new SoftReference<>(authorship));
      }
      authorship.load();
      return authorship;
    }
  }

  static void saveAll() {
    List<Authorship> all;
    synchronized (LOADED) {
      all = LOADED.values().stream().map(SoftReference::get).filter(Objects::nonNull).toList();
    }
    all.forEach(Authorship::save);
  }

  synchronized Mark at(String path) {
    return Objects.requireNonNullElse(marks.get(path), Mark.NONE);
  }

  /** Whether commands moved anything to the path or below it. */
  synchronized boolean holdsMoved(String path) {
    return marks.holds(path, mark -> mark.origin() != null);
  }

  /** The innermost moved name at or above the path. */
  synchronized PathTree.@Nullable Found<Mark> nearestMoved(String path) {
    return marks.nearest(path, mark -> mark.origin() != null);
  }

  /** Where the file was before Plinth's commands moved it or a directory above it. */
  String originOf(String path) {
    PathTree.Found<Mark> moved = nearestMoved(path);
    return moved == null ? path : moved.value().origin() + path.substring(moved.path().length());
  }

  synchronized void put(String path, Mark mark) {
    if (marks.size() < MAX_NAMES || mark.origin() != null || marks.reaches(path)) {
      marks.put(path, mark);
    } else {
      overflowed = true;
    }
  }

  /** Whether some of what commands made may be missing here. */
  synchronized boolean hasOverflowed() {
    return overflowed || marks.size() >= MAX_SAVED_NAMES;
  }

  synchronized void remove(String path) {
    marks.remove(path);
  }

  synchronized void move(String from, String to, Mark mark) {
    marks.move(from, to);
    put(to, mark);
  }

  synchronized void swap(String one, Mark atOne, String other, Mark atOther) {
    marks.swap(one, other);
    put(one, atOne);
    put(other, atOther);
  }

  synchronized void settle(String path, MarkUpdater author, UnaryOperator<Mark> settled) {
    Mark mark = at(path);
    if (mark.author() == author) {
      marks.put(path, settled.apply(mark));
    }
  }

  /** Saves what a running command has closed, unless that would hold it up. */
  synchronized void checkpoint() {
    if (marks.size() <= MAX_SAVED_AT_ONCE) {
      saveAfter(CHECKPOINT_DELAY);
    }
  }

  void saveAfterCommand() {
    synchronized (this) {
      if (marks.size() > MAX_SAVED_AT_ONCE) {
        saveAfter(SAVE_DELAY);
        return;
      }
      unsaved = true;
    }
    save();
  }

  private void saveAfter(Duration delay) {
    if (!unsaved) {
      unsaved = true;
      var unused = Background.after(delay, this::save);
    }
  }

  /** Files that others have deleted must not use up the room. */
  private void forgetVanished() {
    List<String> settled = new ArrayList<>();
    synchronized (this) {
      if (!unsaved || marks.size() < MAX_SAVED_NAMES) {
        return;
      }
      marks.forEach((path, mark) -> settled.add(path));
    }
    for (String path : settled) {
      synchronized (this) {
        if (marks.reaches(path) && Files.notExists(OsText.path(path), LinkOption.NOFOLLOW_LINKS)) {
          marks.remove(path);
        }
      }
    }
  }

  private void save() {
    synchronized (saving) {
      load();
      forgetVanished();
      List<PathTree.Found<Mark>> kept = prune();
      if (kept == null) {
        return;
      }
      try {
        Nest.createPrivate(Objects.requireNonNull(file.getParent()));
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
          out.writeInt(kept.size());
          for (PathTree.Found<Mark> entry : kept) {
            Mark mark = entry.value();
            WorkspaceData.writeText(out, entry.path());
            out.writeBoolean(mark.made());
            WorkspaceData.writeText(out, Objects.requireNonNullElse(mark.origin(), ""));
            WorkspaceData.writeText(out, Objects.requireNonNullElse(mark.base(), ""));
            out.writeLong(mark.version());
            out.writeLong(mark.changed());
          }
        }
        synchronized (this) {
          AtomicFile.replace(file, draft -> Files.write(draft, bytes.toByteArray()));
          known = FileStat.of(OsText.of(file));
        }
      } catch (IOException | PlinthException e) {
        // The marks stay in memory, and the next change tries again.
      }
    }
  }

  /** Drops marks that say nothing, and lists the rest. Null if there is nothing to save. */
  private synchronized @Nullable List<PathTree.Found<Mark>> prune() {
    if (!unsaved) {
      return null;
    }
    unsaved = false;
    List<PathTree.Found<Mark>> kept = new ArrayList<>();
    PathTree<Mark> pruned = new PathTree<>();
    marks.forEach(
        (path, mark) -> {
          boolean telling =
              (mark.made() || mark.base() != null)
                  && mark.author() == null
                  && pruned.size() < MAX_SAVED_NAMES
                  && !path.contains("/node_modules/");
          if (telling || mark.isLive() || mark.origin() != null) {
            kept.add(new PathTree.Found<>(path, mark));
            pruned.put(path, mark);
          }
        });
    marks = pruned;
    return kept;
  }

  /** Takes in the file if it is new here, as when another supervisor has written it. */
  private synchronized void load() {
    boolean old = !Files.exists(file);
    Path source = old ? file.resolveSibling(FIRST_FORMAT) : file;
    FileStat now = FileStat.of(OsText.of(source));
    if (now == null || now.equals(known)) {
      return;
    }
    known = now;
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(source)))) {
      for (int left = in.readInt(); left > 0; left--) {
        String path = WorkspaceData.readText(in);
        Mark read =
            new Mark(
                in.readBoolean(),
                optional(in),
                optional(in),
                null,
                in.readLong(),
                old ? 0 : in.readLong());
        Mark held = marks.get(path);
        if (held == null
            || (!held.isLive()
                && (held.version() != read.version() || held.changed() != read.changed())
                && read.describes(FileStat.of(path)))) {
          marks.put(path, read);
        }
      }
    } catch (IOException e) {
      // Missing or cut short: what was not read counts as someone's work.
    }
  }

  private static @Nullable String optional(DataInputStream in) throws IOException {
    String text = WorkspaceData.readText(in);
    return text.isEmpty() ? null : text;
  }
}
