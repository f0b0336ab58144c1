package dev.plinth.profiles.secrets;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.GitLocations;
import dev.plinth.profiles.paths.GitConfig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the git configs in and around a workspace that hold a secret or name hooks. The nearest
 * folders are checked before each command, at one stat each. A search in the background covers the
 * rest, so that a command starts as fast in a large tree as in a small one.
 */
public final class RepositoryConfigs {
  private static final int MAX_NEAR_FOLDERS = 64;
  private static final int MAX_NEAR_ENTRIES = 500;
  private static final int MAX_DEPTH_AROUND = 4;
  private static final int MAX_CONFIG_BYTES = 1 << 20;
  private static final int MAX_REMEMBERED = 4096;
  private static final int MAX_WORKSPACES = 64;
  private static final long MAX_FIRST_WAIT_MILLIS = 250;

  /** A search is followed by a rest this many times as long, and of a second at least. */
  private static final int REST_FACTOR = 100;

  /** A change within the same tick of the filesystem's clock would not show in a time stamp. */
  private static final long TICK_MILLIS = 25;

  /** A later search waits this long, so that the command which set it off has started. */
  private static final long SEARCH_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

  private static final Set<String> PACKAGE_FOLDERS =
      Set.of("node_modules", "site-packages", "__pycache__", ".cache", ".m2", ".npm", ".plinth");

  /** On macOS, a look into one of these opens a dialog. */
  private static final Set<String> GUARDED_FOLDERS =
      HostSystem.MACOS.isCurrent()
          ? Set.of("Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures")
          : Set.of();

  private static final Map<List<Path>, RepositoryConfigs> KNOWN = new ConcurrentHashMap<>();

  private record Listing(List<Path> folders, List<Path> configs) {
    static final Listing EMPTY = new Listing(List.of(), List.of());
  }

  /**
   * The configs that matter now.
   *
   * @param namingCode those in the workspace that name hooks or further configs
   */
  public record Found(Set<Path> withSecrets, Set<Path> namingCode) {}

  private record Verdict(boolean holdsSecret, boolean namesCode) {
    static final Verdict PLAIN = new Verdict(false, false);
  }

  private record Visit(Path folder, int depthLeft) {}

  private record Seen<T>(FileTime modified, long size, T value) {}

  private final Path home;
  private final Path workspace;
  private final Map<Path, Seen<Listing>> listings = new HashMap<>();
  private final Map<Path, Seen<Verdict>> verdicts = new HashMap<>();
  private volatile Set<Path> far = Set.of();
  private volatile long nextSearch = System.nanoTime();
  private @Nullable CompletableFuture<Void> search;

  private RepositoryConfigs(Path home, Path workspace) {
    this.home = home;
    this.workspace = workspace;
  }

  /** Both paths are resolved. */
  public static RepositoryConfigs around(Path home, Path workspace) {
    if (KNOWN.size() >= MAX_WORKSPACES) {
      KNOWN.clear();
    }
    return KNOWN.computeIfAbsent(
        List.of(home, workspace), key -> new RepositoryConfigs(home, workspace));
  }

  public synchronized Found find() {
    searchIfDue();
    if (listings.size() + verdicts.size() > MAX_REMEMBERED) {
      listings.clear();
      verdicts.clear();
    }
    Function<Path, Listing> remembered =
        folder -> recall(listings, folder, Listing.EMPTY, same -> list(same, MAX_NEAR_ENTRIES));
    Set<Path> configs = new TreeSet<>(far);
    walk(new Visit(workspace, Integer.MAX_VALUE), MAX_NEAR_FOLDERS, remembered, configs);
    walk(new Visit(neighbourhood(), MAX_DEPTH_AROUND), MAX_NEAR_FOLDERS, remembered, configs);
    // A clone most often lies right in the workspace or beside it, however many folders there are.
    for (Path top : List.of(workspace, neighbourhood())) {
      List<Path> folders = remembered.apply(top).folders();
      if (folders.size() > MAX_NEAR_FOLDERS / 2) {
        folders.stream()
            .map(folder -> folder.resolve(".git/config"))
            .filter(Files::exists)
            .forEach(configs::add);
      }
    }
    Found found = new Found(new TreeSet<>(), new TreeSet<>());
    for (Path config : configs) {
      Verdict verdict = recall(verdicts, config, Verdict.PLAIN, this::judge);
      if (verdict.holdsSecret()) {
        found.withSecrets().add(config);
      }
      if (verdict.namesCode()) {
        found.namingCode().add(config);
      }
    }
    return found;
  }

  private void searchIfDue() {
    boolean first = search == null;
    if (search == null || (search.isDone() && System.nanoTime() - nextSearch > 0)) {
      search =
          CompletableFuture.runAsync(
              () -> {
                LockSupport.parkNanos(first ? 0 : SEARCH_DELAY_NANOS);
                searchAll();
              },
              task -> {
                Thread thread = new Thread(task, "repository-search");
                thread.setDaemon(true);
                thread.start();
              });
      if (first) {
        search.copy().completeOnTimeout(null, MAX_FIRST_WAIT_MILLIS, TimeUnit.MILLISECONDS).join();
      }
    }
  }

  private void searchAll() {
    long start = System.nanoTime();
    List<Visit> roots = new ArrayList<>();
    roots.add(new Visit(workspace, Integer.MAX_VALUE));
    roots.add(new Visit(neighbourhood(), MAX_DEPTH_AROUND));
    if (!neighbourhood().equals(home)) {
      roots.add(new Visit(home, MAX_DEPTH_AROUND));
    }
    for (Visit root : roots) {
      Set<Path> configs = new TreeSet<>(far);
      walk(root, Integer.MAX_VALUE, folder -> list(folder, Integer.MAX_VALUE), configs);
      configs.removeIf(config -> judge(config).equals(Verdict.PLAIN));
      far = configs;
    }
    long end = System.nanoTime();
    nextSearch = end + Math.max(TimeUnit.SECONDS.toNanos(1), (end - start) * REST_FACTOR);
  }

  private Path neighbourhood() {
    Path parent = workspace.getParent();
    return parent == null || parent.getParent() == null || home.startsWith(workspace)
        ? home
        : parent;
  }

  /** Goes breadth first, so that a limit leaves out the folders that are furthest away. */
  private void walk(Visit root, int maxFolders, Function<Path, Listing> lister, Set<Path> configs) {
    Deque<Visit> waiting = new ArrayDeque<>(List.of(root));
    for (int count = 0; count < maxFolders && !waiting.isEmpty(); count++) {
      Visit visit = waiting.remove();
      Listing listing = lister.apply(visit.folder());
      configs.addAll(listing.configs());
      for (Path folder : listing.folders()) {
        if (folder.endsWith(".git")) {
          waiting.addFirst(new Visit(folder, Integer.MAX_VALUE));
          count--;
        } else if (visit.depthLeft() > 0 && !folder.equals(workspace)) {
          waiting.addLast(new Visit(folder, visit.depthLeft() - 1));
        }
      }
    }
  }

  private Listing list(Path folder, int maxEntries) {
    Map<String, Path> entries = new HashMap<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      for (Path entry : stream) {
        entries.put(OsText.of(entry.getFileName()), entry);
        if (entries.size() > maxEntries) {
          // The background search takes the rest.
          entries.put(".git", folder.resolve(".git"));
          break;
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      // It is gone, or closed to commands as well. A known name may still open in it.
      entries.put(".git", folder.resolve(".git"));
    }
    List<Path> configs = new ArrayList<>();
    if (entries.containsKey("config") && (folder.endsWith(".git") || entries.containsKey("HEAD"))) {
      if (!isProjectFile(folder) || entries.keySet().containsAll(Set.of("objects", "refs"))) {
        Stream.of("config", "config.worktree")
            .filter(entries::containsKey)
            .map(folder::resolve)
            .forEach(configs::add);
      }
      entries.keySet().retainAll(Set.of("modules"));
    }
    entries.keySet().removeAll(PACKAGE_FOLDERS);
    if (folder.equals(home)) {
      entries.keySet().removeAll(GUARDED_FOLDERS);
    }
    return new Listing(
        entries.values().stream()
            .filter(entry -> Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS))
            .sorted()
            .toList(),
        configs);
  }

  /** A bare repository in the workspace is a fixture, which git may track. */
  private boolean isProjectFile(Path folder) {
    if (!folder.startsWith(workspace)) {
      return false;
    }
    for (Path name : workspace.relativize(folder)) {
      if (name.endsWith(".git")) {
        return false;
      }
    }
    return true;
  }

  private static <T> T recall(
      Map<Path, Seen<T>> memory, Path path, T ifMissing, Function<Path, T> look) {
    BasicFileAttributes now;
    try {
      now = Files.readAttributes(path, BasicFileAttributes.class);
    } catch (IOException e) {
      return ifMissing;
    }
    FileTime modified = now.lastModifiedTime();
    Seen<T> seen = memory.get(path);
    if (seen != null && seen.modified().equals(modified) && seen.size() == now.size()) {
      return seen.value();
    }
    boolean settled = Math.abs(System.currentTimeMillis() - modified.toMillis()) > TICK_MILLIS;
    T value = look.apply(path);
    if (settled) {
      memory.put(path, new Seen<>(modified, now.size(), value));
    }
    return value;
  }

  /** A link does not count: a command could plant one to have any file hidden. */
  private Verdict judge(Path config) {
    if (!Files.isRegularFile(config, LinkOption.NOFOLLOW_LINKS)) {
      return Verdict.PLAIN;
    }
    try (InputStream in = Files.newInputStream(config)) {
      String text = OsText.decode(in.readNBytes(MAX_CONFIG_BYTES));
      Path folder = config.resolveSibling("");
      return new Verdict(
          !isProjectFile(folder) && SettingsFiles.gitConfigWithoutSecrets(text).isPresent(),
          config.startsWith(workspace)
              && GitConfig.parse(text).entries().stream().anyMatch(GitLocations::namesCode));
    } catch (IOException e) {
      // Commands have no more rights than this process.
      return Verdict.PLAIN;
    }
  }
}
