package dev.plinth.supervisor.workspace.authorship;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether deleting a file would lose someone's work. It remembers what it learns about
 * folders, so make one for each decision or command. Paths are absolute, with resolved directories.
 */
public final class DataLossCheck {
  private static final int MAX_NAMED = 5;
  private static final int MAX_HASHED_BYTES = 1 << 20;
  private static final int MAX_REMEMBERED_FOLDERS = 50_000;
  private static final List<String> PACKED_SUFFIXES = List.of(".gz", ".bz2", ".xz", ".zst", ".lz4");
  private static final List<String> PROGRAM_MAGIC = List.of("\177ELF", "!<arch>\n");

  private final Nest nest;
  private final Path workspace;
  private final Predicate<String> madeUnmarked;
  private final Map<String, Optional<Repository>> repositories = new ConcurrentHashMap<>();
  private final Map<Repository, TrackedFiles> tracked = new ConcurrentHashMap<>();
  private final Set<String> outputSetAside = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Knowledge knowledge;

  private record Knowledge(Authorship marks, BuildOutput output) {}

  public DataLossCheck(Nest nest, Path workspace) {
    this(nest, workspace, path -> false);
  }

  /** {@code madeUnmarked} tells what commands made where no broker left marks. */
  public DataLossCheck(Nest nest, Path workspace, Predicate<String> madeUnmarked) {
    this.madeUnmarked = madeUnmarked;
    this.nest = nest;
    this.workspace = workspace;
  }

  /**
   * The first few files at or below the path that are someone's work. Follows no link, and may
   * start git.
   */
  public List<String> workIn(Path path) {
    return search(path, this::isWork);
  }

  /**
   * For a path that differs from HEAD: whether the difference is someone else's than Plinth's. The
   * index counts for nothing here, since the caller is about to discard it. May start git.
   */
  public boolean hasOthersChanges(Path path) {
    return !search(path, file -> isOthersChange(file, Repository::hasCommitted)).isEmpty();
  }

  /**
   * The same against another commit than HEAD, or against none.
   *
   * @param blobs some of what that commit has, which spares most questions to git
   */
  public boolean hasOthersChanges(Path file, @Nullable String commit, Set<String> blobs) {
    return isOthersChange(
        OsText.of(file),
        (repository, name, base) ->
            blobs.contains(base)
                || (commit != null && repository.hasCommitted(name, base, commit)));
  }

  private interface History {
    boolean has(Repository repository, Path name, String blob);
  }

  private boolean isOthersChange(String path, History history) {
    FileStat now;
    try {
      now = FileStat.read(OsText.path(path));
    } catch (IOException e) {
      return true;
    }
    if (now == null || !now.hasContent() || outputRootOf(path) != null) {
      return false;
    }
    Mark mark = marks().at(path);
    if (mark.made() && mark.describes(now)) {
      return false;
    }
    String base = mark.describes(now) && mark.base() != null ? mark.base() : blobIdOf(path, now);
    for (String place : placesOf(path)) {
      Repository repository = repositoryOf(place);
      if (base != null && repository != null && history.has(repository, OsText.path(place), base)) {
        return false;
      }
    }
    return true;
  }

  /** Git's id for the file as it is, unless that would take long to find. */
  @Nullable String blobIdOf(String path, FileStat now) {
    Repository repository = repositoryOf(path);
    return repository == null || now.size() > MAX_HASHED_BYTES ? null : blobIdOf(repository, path);
  }

  private static @Nullable String blobIdOf(Repository repository, String path) {
    try {
      return repository.blobId(OsText.path(path));
    } catch (IOException e) {
      return null;
    }
  }

  private List<String> search(Path path, Predicate<String> atStake) {
    List<String> work = new ArrayList<>();
    Deque<Path> pending = new ArrayDeque<>(List.of(path));
    while (!pending.isEmpty() && work.size() < MAX_NAMED) {
      Path next = pending.poll();
      String name = OsText.of(next).replace(File.separatorChar, '/');
      FileStat stamp = FileStat.of(name);
      if (stamp == null || !stamp.isDirectory()) {
        if (atStake.test(name)) {
          work.add(name);
        }
      } else if (!name.endsWith("/.git")
          && (outputRootOf(name) == null || marks().holdsMoved(name))) {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(next)) {
          children.forEach(pending::add);
        } catch (IOException | DirectoryIteratorException e) {
          work.add(name);
        }
      }
    }
    return work;
  }

  /** Whether deleting the file would lose someone's work. May start git. */
  public boolean isWork(String path) {
    return !isPlainlyFree(path) && isOnlyCopy(path);
  }

  /** Whether it holds something of someone's that git cannot restore. May start git. */
  public boolean isOnlyCopy(String path) {
    if (isOwn(path) || outputRootOf(path) != null) {
      return false;
    }
    Mark mark = marks().at(path);
    String base = mark.describes(FileStat.of(path)) ? mark.base() : null;
    for (String place : placesOf(path)) {
      Repository repository = repositoryOf(place);
      if (repository == null) {
        continue;
      }
      Path name = OsText.path(place);
      if (trackedBy(repository).isStaged(place)) {
        // The index is no safe place: any command can put a file there, and take it out again.
        String content = base != null ? base : blobIdOf(repository, path);
        if (content != null && repository.hasCommitted(name, content)) {
          return false;
        }
      } else if (repository.canRestore(name, OsText.path(path))
          || (base != null && repository.holds(name, base))) {
        return false;
      }
    }
    return true;
  }

  /** Whether Plinth's commands made the file, and nobody else has changed it since. */
  public boolean isOwn(String path) {
    Mark mark = marks().at(path);
    return mark.made() && (mark.isOpen() || mark.describes(FileStat.of(path)));
  }

  /** Whether commands were the last to write the file. */
  public boolean isAsCommandsLeftIt(String path) {
    return marks().at(path).describes(FileStat.of(path));
  }

  /** Whether commands have made more files here than are remembered. */
  public boolean hasForgotten() {
    return marks().hasOverflowed();
  }

  /** As the opposite of {@link #isWork}, but it never waits, so false settles nothing. */
  public boolean isPlainlyFree(String path) {
    if (isOwn(path) || isKnownOutput(path)) {
      return true;
    }
    Path file = OsText.path(path);
    FileStat now;
    try {
      now = FileStat.read(file);
    } catch (IOException e) {
      return false;
    }
    if (now == null || !now.hasContent()) {
      return true;
    }
    for (String place : placesOf(path)) {
      Repository repository = repositoryOf(place);
      TrackedFiles files = repository == null ? null : knownOf(repository);
      if (repository != null
          && files != null
          && !files.isStaged(place)
          && repository.isKnownToRestore(OsText.path(place), file)) {
        return true;
      }
    }
    return successorOf(path) != null || isCompiledHere(path, now) || wasOutput(path);
  }

  /** This command has given a folder of output another name, as tools do before they remove one. */
  void setAside(String source) {
    outputSetAside.add(source);
  }

  private boolean wasOutput(String path) {
    PathTree.Found<Mark> moved = marks().nearestMoved(path);
    String origin = moved == null ? null : moved.value().origin();
    return origin != null && outputSetAside.contains(origin);
  }

  /**
   * The build output that holds the path. Null for what git tracks, and for anything that commands
   * moved into it. May start git.
   */
  public @Nullable String outputRootOf(String path) {
    return outputRootOf(path, this::trackedBy);
  }

  /** As {@link #outputRootOf}, but it never waits: what git has yet to tell of is no output. */
  public @Nullable String knownOutputRootOf(String path) {
    return outputRootOf(path, this::knownOf);
  }

  public boolean isKnownOutput(String path) {
    return knownOutputRootOf(path) != null;
  }

  /** Whether {@link #knownOutputRootOf} needs a call of {@link #outputRootOf} first. */
  public boolean needsGitFor(String path) {
    Mark mark = marks().at(path);
    String root = mark.made() && mark.isLive() ? null : knowledge().output().rootOf(path);
    return root != null
        && placesOf(path).stream()
            .map(this::repositoryOf)
            .anyMatch(repository -> repository != null && knownOf(repository) == null);
  }

  private @Nullable String outputRootOf(
      String path, Function<Repository, @Nullable TrackedFiles> lookUp) {
    String root = knowledge().output().rootOf(path);
    if (root == null) {
      return null;
    }
    // The nearest repository may lie inside the output, and may know the file by an older name.
    for (String place : placesOf(path)) {
      Repository repository = repositoryOf(place);
      TrackedFiles files = repository == null ? null : lookUp.apply(repository);
      if (repository != null && (files == null || files.tracks(place))) {
        return null;
      }
    }
    PathTree.Found<Mark> moved = marks().nearestMoved(path);
    return moved != null && Subtrees.contains(root, moved.path()) ? null : root;
  }

  private TrackedFiles trackedBy(Repository repository) {
    TrackedFiles files = knownOf(repository);
    if (files == null) {
      files = TrackedFiles.of(repository);
      tracked.put(repository, files);
    }
    return files;
  }

  private @Nullable TrackedFiles knownOf(Repository repository) {
    TrackedFiles files = tracked.get(repository);
    return files != null && files.isCurrent()
        ? files
        : tracked.compute(repository, (key, old) -> TrackedFiles.cached(key));
  }

  /**
   * The file that a running command has just made to stand in for this one, which turns its removal
   * into an edit: an editor's new version at the name that it moved aside, or gzip's result.
   */
  @Nullable String successorOf(String path) {
    String origin = marks().at(path).origin();
    if (origin != null && isJustWritten(origin)) {
      return origin;
    }
    for (String suffix : PACKED_SUFFIXES) {
      String other =
          path.endsWith(suffix)
              ? path.substring(0, path.length() - suffix.length())
              : path + suffix;
      if (isJustWritten(other)) {
        return other;
      }
    }
    return null;
  }

  private @Nullable Repository repositoryOf(String path) {
    if (repositories.size() >= MAX_REMEMBERED_FOLDERS) {
      repositories.clear();
    }
    String folder = PathTree.parentOf(path);
    Optional<Repository> found = repositories.get(folder);
    if (found == null) {
      // One look for each new folder of a large tree, and not one for each folder above it.
      Optional<Repository> above = repositories.get(PathTree.parentOf(folder));
      found =
          above != null && !Files.exists(OsText.path(folder + "/.git"))
              ? above
              : Optional.ofNullable(Repository.enclosing(OsText.path(folder + "/")));
      repositories.put(folder, found);
    }
    return found.orElse(null);
  }

  Authorship marks() {
    return knowledge().marks();
  }

  private boolean isJustWritten(String path) {
    Mark mark = marks().at(path);
    FileStat now = mark.made() && mark.isLive() ? FileStat.of(path) : null;
    return now != null && now.isFile() && now.size() > 0;
  }

  /** A program or library beside the makefile or the source that it comes from. */
  private static boolean isCompiledHere(String path, FileStat now) {
    String folder = PathTree.parentOf(path);
    if (!now.isFile()) {
      return false;
    }
    try (InputStream content = Files.newInputStream(OsText.path(path), LinkOption.NOFOLLOW_LINKS)) {
      return PROGRAM_MAGIC.stream().anyMatch(OsText.decode(content.readNBytes(8))::startsWith)
          && (path.endsWith("/a.out")
              || Stream.of(folder + "/Makefile", folder + "/go.mod", path + ".c", path + ".cpp")
                  .anyMatch(source -> Files.exists(OsText.path(source))));
    } catch (IOException e) {
      return false;
    }
  }

  private List<String> placesOf(String path) {
    String origin = marks().originOf(path);
    return origin.equals(path) ? List.of(path) : List.of(origin, path);
  }

  private Knowledge knowledge() {
    Knowledge known = knowledge;
    if (known == null) {
      Authorship marks = Authorship.of(nest, workspace);
      String top = OsText.of(workspace).replace(File.separatorChar, '/');
      known = new Knowledge(marks, new BuildOutput(top, marks, madeUnmarked));
      knowledge = known;
    }
    return known;
  }
}
