package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.FilteredFiles;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A call's file rules, with a few more places to write. Subclasses say which and how. */
class ExtraWriteRules implements FileRules {
  final FileRules usual;
  final List<Path> places;

  ExtraWriteRules(FileRules usual, List<Path> places) {
    this.usual = usual;
    this.places = places;
  }

  final boolean covers(String path) {
    return places.stream().anyMatch(OsText.path(path)::startsWith);
  }

  /** The watchers, which must not take these places for the project's files. */
  final List<ChangeWatcher> hideFrom(List<ChangeWatcher> watchers) {
    return watchers.stream()
        .<ChangeWatcher>map(watcher -> new Narrowed(watcher, path -> !covers(path)))
        .toList();
  }

  @Override
  public Zone zoneOf(String path) {
    Zone zone = usual.zoneOf(path);
    return zone == Zone.OUTSIDE && covers(path) ? Zone.GRANTED : zone;
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    return covers(path) ? null : usual.judgeWrite(path, act);
  }

  @Override
  public @Nullable Denial judgeTempWrite(String path, Act act) {
    return covers(path) ? judgeWrite(path, act) : usual.judgeTempWrite(path, act);
  }

  @Override
  public @Nullable Denial judgeArrival(String source, String path, boolean link) {
    return covers(path) ? null : usual.judgeArrival(source, path, link);
  }

  @Override
  public @Nullable Denial judgeHardLinked(String path, long device, long inode) {
    return covers(path) ? null : usual.judgeHardLinked(path, device, inode);
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    return covers(path) ? null : usual.judgeRead(path);
  }

  @Override
  public FilteredFiles filtered() {
    FilteredFiles all = usual.filtered();
    Set<String> paths =
        all.paths().stream().filter(path -> !reveals(path)).collect(Collectors.toSet());
    return paths.size() == all.paths().size() ? all : new FilteredFiles(paths, all.filter());
  }

  @Override
  public FileLayout layout() {
    FileLayout layout = usual.layout();
    List<String> more = places.stream().map(OsText::of).toList();
    Map<String, String> floor = new HashMap<>(layout.floorPaths());
    // A config that holds a token stays closed: replacing it would uncover it for commands.
    floor
        .keySet()
        .removeIf(
            path ->
                path.endsWith("/config")
                    && covers(path)
                    && !layout.substitutes().containsKey(path));
    closedInside().forEach(path -> floor.put(OsText.of(path), "floor.vcs"));
    Map<String, String> substitutes = new HashMap<>(layout.substitutes());
    substitutes.keySet().removeIf(this::reveals);
    return new FileLayout(
        Lists.concat(layout.writable(), more),
        layout.caches(),
        floor,
        layout.floorNames(),
        Lists.concat(layout.readable(), more),
        layout.hidden().stream().filter(path -> !reveals(path)).toList(),
        layout.hiddenNames(),
        substitutes);
  }

  /** What stays on the floor within the places, for backends that cannot ask. */
  List<Path> closedInside() {
    return List.of();
  }

  /** Whether a hidden path may be read after all. */
  boolean reveals(String path) {
    return false;
  }

  /** A watcher that is shown some paths only. */
  record Narrowed(ChangeWatcher watcher, Predicate<String> shown) implements ChangeWatcher {
    @Override
    public Review review(FileChange change) {
      return shown.test(change.path()) ? watcher.review(change) : Review.PROCEED;
    }

    @Override
    public void before(FileChange change) {
      if (shown.test(change.path())) {
        watcher.before(change);
      }
    }

    @Override
    public void after(FileChange change) {
      if (shown.test(change.path())) {
        watcher.after(change);
      }
    }
  }
}
