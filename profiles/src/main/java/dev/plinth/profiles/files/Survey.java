package dev.plinth.profiles.files;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks at files and variables and remembers what it saw, so that a result can be kept for as long
 * as the same looks would see the same. One thread surveys; any thread may then revalidate.
 */
public final class Survey {
  /** The longest file that is read. */
  public static final int MOST_BYTES = 1 << 20;

  private static final int MOST_LINKS = 40;
  private static final int MOST_ENTRIES = 2000;

  private final Surroundings where;
  private final Map<String, String> variables = new HashMap<>();
  private final Map<Path, Watch> watches = new HashMap<>();
  private final Map<Path, Entry> entries = new HashMap<>();

  /**
   * Where a path leads.
   *
   * @param links each symbolic link that was followed
   * @param detours directories that were entered and left again by {@code ..}
   */
  public record Route(Path target, List<Path> links, List<Path> detours) {}

  private enum Kind {
    MISSING,
    FORBIDDEN,
    DIRECTORY,
    LINK,
    OTHER
  }

  private record Entry(Kind kind, @Nullable Path pointsTo) {}

  public Survey(Surroundings where) {
    this.where = where;
  }

  public Surroundings where() {
    return where;
  }

  /** The client's variable; empty if unset. */
  public String variable(String name) {
    return variables.computeIfAbsent(name, key -> where.environment().getOrDefault(key, ""));
  }

  /** Follows every link in an absolute path, which need not exist. */
  public Route resolve(Path path) {
    List<Path> links = new ArrayList<>();
    List<Path> detours = new ArrayList<>();
    return new Route(walk(path, path, links, detours), links, detours);
  }

  /** Whether something is at a resolved path. */
  public boolean exists(Path resolved) {
    return entry(resolved).kind().compareTo(Kind.DIRECTORY) >= 0;
  }

  public boolean isDirectory(Path resolved) {
    return entry(resolved).kind() == Kind.DIRECTORY;
  }

  /** The directories that could not be searched. */
  public List<Path> forbidden() {
    List<Path> directories = new ArrayList<>();
    entries.forEach(
        (path, entry) -> {
          if (entry.kind() == Kind.FORBIDDEN) {
            directories.add(path.getParent());
          }
        });
    return directories;
  }

  /** The symbolic links directly in a resolved directory. */
  Set<Path> linksIn(Path directory) {
    return matchesIn(directory, Files::isSymbolicLink);
  }

  Set<Path> matchesIn(Path directory, Predicate<Path> wanted) {
    return isDirectory(directory) ? see(directory, () -> list(directory, wanted)) : Set.of();
  }

  /**
   * The text of a regular file, cut one byte past {@link #MOST_BYTES}; empty if there is no such
   * file or it cannot be read.
   */
  public Optional<String> read(Path path) {
    Path file = resolve(path).target();
    return entry(file).kind() == Kind.OTHER ? see(file, () -> content(file)) : Optional.empty();
  }

  /** Whether every look would still see the same. It costs one stat per directory and file. */
  public synchronized boolean holds(Map<String, String> environment) {
    for (Map.Entry<String, String> seen : variables.entrySet()) {
      if (!seen.getValue().equals(environment.getOrDefault(seen.getKey(), ""))) {
        return false;
      }
    }
    for (Watch watch : watches.values()) {
      if (!watch.holds()) {
        return false;
      }
    }
    return true;
  }

  /** The wanted entries among a directory's first 2,000; none if it cannot be read. */
  public static Set<Path> list(Path directory, Predicate<Path> wanted) {
    Set<Path> found = new TreeSet<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
      Iterator<Path> children = stream.iterator();
      for (int seen = 0; seen < MOST_ENTRIES && children.hasNext(); seen++) {
        Path child = children.next();
        if (wanted.test(child)) {
          found.add(child);
        }
      }
      return found;
    } catch (IOException | DirectoryIteratorException e) {
      return found;
    }
  }

  private Path walk(Path from, Path path, List<Path> links, List<Path> detours) {
    Path at = path.getRoot() == null ? from : from.resolve(path.getRoot());
    for (Path name : path) {
      if (name.toString().equals("..")) {
        detours.add(at);
        at = Objects.requireNonNullElse(at.getParent(), at);
      } else if (!name.toString().equals(".")) {
        Path next = at.resolve(name);
        Path pointsTo = entry(next).pointsTo();
        if (pointsTo != null && links.size() < MOST_LINKS) {
          links.add(next);
          next = walk(at, pointsTo, links, detours);
        }
        at = next;
      }
    }
    return at;
  }

  private Entry entry(Path path) {
    Path parent = path.getParent();
    if (parent == null) {
      return new Entry(Kind.DIRECTORY, null);
    }
    Entry entry = entries.get(path);
    if (entry == null) {
      entry = isDirectory(parent) ? see(parent, () -> lookUp(path)) : new Entry(Kind.MISSING, null);
      entries.put(path, entry);
    }
    return entry;
  }

  /** Takes a look whose result can change only along with the stamp of {@code witness}. */
  private <T> T see(Path witness, Supplier<T> look) {
    Watch watch = watches.computeIfAbsent(witness, Watch::new);
    T seen = look.get();
    watch.checks.add(() -> seen.equals(look.get()));
    return seen;
  }

  private static Entry lookUp(Path path) {
    try {
      BasicFileAttributes found =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (found.isSymbolicLink()) {
        return new Entry(Kind.LINK, Files.readSymbolicLink(path));
      }
      // Only a Windows junction is both.
      if (found.isDirectory() && found.isOther() && !path.toRealPath().equals(path)) {
        return new Entry(Kind.LINK, path.toRealPath());
      }
      return new Entry(found.isDirectory() ? Kind.DIRECTORY : Kind.OTHER, null);
    } catch (AccessDeniedException e) {
      return new Entry(Kind.FORBIDDEN, null);
    } catch (IOException e) {
      return new Entry(Kind.MISSING, null);
    }
  }

  private static Optional<String> content(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(OsText.decode(in.readNBytes(MOST_BYTES + 1)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The looks that depend on one file or directory. They are repeated when its stamp changes. */
  private static final class Watch {
    private final Path witness;
    private final List<BooleanSupplier> checks = new ArrayList<>();
    private @Nullable Stamp stamp;

    Watch(Path witness) {
      this.witness = witness;
      stamp = Stamp.settled(witness);
    }

    boolean holds() {
      Stamp now = Stamp.settled(witness);
      if (now == null || !now.equals(stamp)) {
        for (BooleanSupplier check : checks) {
          if (!check.getAsBoolean()) {
            return false;
          }
        }
        stamp = now;
      }
      return true;
    }
  }

  private record Stamp(@Nullable Object identity, long size, Object changed) {
    private static final boolean HAS_CTIME =
        FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

    /** Null while a further change could still fall in the same tick of the filesystem's clock. */
    static @Nullable Stamp settled(Path path) {
      try {
        // A command can set a modification time back, but not a change time.
        String time = HAS_CTIME ? "ctime" : "lastModifiedTime";
        Map<String, Object> found =
            Files.readAttributes(path, (HAS_CTIME ? "unix:" : "") + "fileKey,size," + time);
        FileTime changed = (FileTime) Objects.requireNonNull(found.get(time));
        long tickMillis = changed.toMillis() % 1000 == 0 ? 2100 : 25;
        return Math.abs(System.currentTimeMillis() - changed.toMillis()) < tickMillis
            ? null
            : new Stamp(found.get("fileKey"), (Long) found.getOrDefault("size", 0L), changed);
      } catch (IOException e) {
        return null;
      }
    }
  }
}
