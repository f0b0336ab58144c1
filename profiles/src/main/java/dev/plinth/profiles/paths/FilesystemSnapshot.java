package dev.plinth.profiles.paths;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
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
public final class FilesystemSnapshot {
  /** The longest file that is read. */
  public static final int MAX_BYTES = 1 << 20;

  private static final int MAX_ENTRIES = 1_000_000;
  private static final int MAX_NAME_BYTES = 255;

  private final Surroundings where;
  private final List<BooleanSupplier> followed = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private final Map<Path, Watch> watches = new HashMap<>();
  private final Map<Path, Entry> entries = new HashMap<>();
  private @Nullable String mounts;

  private enum Kind {
    MISSING,
    FORBIDDEN,
    DIRECTORY,
    LINK,
    OTHER
  }

  private record Entry(Kind kind, @Nullable Path pointsTo) {}

  public FilesystemSnapshot(Surroundings where) {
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
  public LinkResolver.Route resolve(Path path) {
    return LinkResolver.route(path, (each, following) -> entry(each).pointsTo());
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
  public Set<Path> linksIn(Path directory) {
    // Some of the system's folders can be entered and not listed. No command can link from them.
    return isDirectory(directory) && !Files.isReadable(directory) && !isOwn(directory)
        ? Set.of()
        : matchesIn(directory, Files::isSymbolicLink);
  }

  public Set<Path> matchesIn(Path directory, Predicate<Path> wanted) {
    if (!isDirectory(directory)) {
      return Set.of();
    }
    // A look inside puts a closed directory among the forbidden ones.
    entry(directory.resolve("."));
    return see(directory, () -> list(directory, wanted));
  }

  /** Whether the owner of home owns it, or nobody can tell. */
  public boolean isOwn(Path path) {
    try {
      return Files.getOwner(path).equals(Files.getOwner(where.home()));
    } catch (IOException e) {
      return true;
    }
  }

  /** The system's mount table, as {@link MountTable} reads it. */
  public String mounts() {
    String text = MountTable.read();
    mounts = text;
    return text;
  }

  /** As {@link #read}, but a longer file is refused. */
  public Optional<String> readWhole(Path path) {
    Optional<String> text = read(path);
    if (text.isPresent() && OsText.encode(text.get()).length > MAX_BYTES) {
      throw new PlinthException(
          "%s is larger than 1 MiB, so what it names cannot be protected. Shorten it."
              .formatted(OsText.of(path)));
    }
    return text;
  }

  /**
   * The text of a regular file, cut one byte past {@link #MAX_BYTES}; empty if there is no such
   * file or the person may not read it.
   */
  public Optional<String> read(Path path) {
    Path file = resolve(path).target();
    return entry(file).kind() == Kind.OTHER ? see(file, () -> content(file)) : Optional.empty();
  }

  /** Takes a look that is cheap enough to be repeated at every revalidation. */
  public <T> T follow(Supplier<T> look) {
    T seen = look.get();
    followed.add(() -> seen.equals(look.get()));
    return seen;
  }

  /** Whether every look would still see the same. It costs one stat per directory and file. */
  public synchronized boolean holds(Map<String, String> environment) {
    if (!followed.stream().allMatch(BooleanSupplier::getAsBoolean)) {
      return false;
    }
    for (Map.Entry<String, String> seen : variables.entrySet()) {
      if (!seen.getValue().equals(environment.getOrDefault(seen.getKey(), ""))) {
        return false;
      }
    }
    try {
      return (mounts == null || mounts.equals(MountTable.read()))
          && watches.values().stream().allMatch(Watch::holds);
    } catch (PlinthException e) {
      // A new snapshot says so, if that look still matters.
      return false;
    }
  }

  /**
   * The wanted entries of a directory; none if it is absent or cannot be entered.
   *
   * @throws PlinthException if there are entries that cannot all be seen
   */
  public static Set<Path> list(Path directory, Predicate<Path> wanted) {
    Set<Path> found = new TreeSet<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
      int seen = 0;
      for (Path child : stream) {
        if (++seen > MAX_ENTRIES) {
          throw new PlinthException(
              "%s holds more than %d entries, too many to search. Move some out of it."
                  .formatted(OsText.of(directory), MAX_ENTRIES));
        }
        if (wanted.test(child)) {
          found.add(child);
        }
      }
      return found;
    } catch (NoSuchFileException | NotDirectoryException e) {
      return found;
    } catch (AccessDeniedException e) {
      if (Files.isExecutable(directory)) {
        throw new PlinthException(
            "cannot list %s to protect what it holds. Make it readable with chmod u+r."
                .formatted(OsText.of(directory)),
            e);
      }
      return found;
    } catch (IOException | DirectoryIteratorException e) {
      throw failed(directory, e);
    }
  }

  private static PlinthException failed(Path path, Exception cause) {
    return new PlinthException(
        "cannot look at %s to work out what is protected (%s). Repair it, or try again."
            .formatted(OsText.of(path), cause.getMessage()),
        cause);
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
    } catch (NoSuchFileException | NotLinkException e) {
      return new Entry(Kind.MISSING, null);
    } catch (IOException e) {
      if (canExist(path)) {
        throw failed(path, e);
      }
      return new Entry(Kind.MISSING, null);
    }
  }

  /** Windows gives errors of many kinds for names and drives that are simply not there. */
  private static boolean canExist(Path path) {
    return !HostSystem.WINDOWS.isCurrent()
        && OsText.encode(OsText.of(path.getFileName())).length <= MAX_NAME_BYTES
        && Files.isDirectory(Objects.requireNonNull(path.getParent()));
  }

  private static Optional<String> content(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(OsText.decode(in.readNBytes(MAX_BYTES + 1)));
    } catch (NoSuchFileException | AccessDeniedException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failed(file, e);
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
