package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds {@link ToolSettings} and instruction files at any depth of the writable roots. Packages are
 * spared, so a folder is searched when a rename or a link takes it across that line.
 */
public final class NestedSettings {
  private static final int MAX_LINKED = 10_000;
  private static final int MAX_ENTRIES = 1_000_000;

  /** Places in packages that a command has linked to from outside, which are spared no longer. */
  private static final Set<List<String>> LINKED = ConcurrentHashMap.newKeySet();

  private final Surroundings where;
  private final NameMatching matching;
  private final WritableRoots roots;
  private final List<String> instructionNames;

  public NestedSettings(Surroundings where, NameMatching matching, WritableRoots roots) {
    this.where = where;
    this.matching = matching;
    this.roots = roots;
    instructionNames = FloorLists.INSTRUCTIONS.stream().map(matching::key).toList();
  }

  @Nullable DenialReason refusalAt(
      String path, List<String> names, Act act, WritableRoots.@Nullable Root root) {
    if (root == null || root.zone() == Zone.CACHE || names.isEmpty()) {
      return null;
    }
    // A workspace may lie below a settings folder. A grant of one lifts nothing.
    int first = root.zone() == Zone.WORKSPACE ? root.depth() - 1 : 0;
    for (int depth = first; depth < names.size(); depth++) {
      String folder = depth == 0 ? "" : names.get(depth - 1);
      if (ToolSettings.isSettings(folder, names.get(depth)) && !isSpared(names, depth, root)) {
        return ToolSettings.isEditorFolder(folder) ? DenialReason.EDITOR : DenialReason.NEST;
      }
    }
    int last = names.size() - 1;
    boolean swapped =
        ToolSettings.isEditorFolder(names.get(last))
            && (act == Act.REPLACE
                || act == Act.MOVE_AWAY
                || (act == Act.REMOVE && Files.isSymbolicLink(OsText.path(path))));
    return swapped && !isSpared(names, last, root) ? DenialReason.EDITOR_FOLDER : null;
  }

  public boolean isInstructionFile(String path) {
    WritableRoots.Root root = roots.rootOf(path);
    if (root == null || root.zone() != Zone.WORKSPACE) {
      return false;
    }
    List<String> names = names(path);
    for (int depth = root.depth(); depth < names.size(); depth++) {
      if (instructionNames.contains(names.get(depth)) && !isSpared(names, depth, root)) {
        return true;
      }
    }
    return false;
  }

  /** Refuses a rename that would turn a package's settings into the project's, or the reverse. */
  public @Nullable Denial judgeMove(String source, String path) {
    if (bringsLink(source, path)) {
      return DenialReason.CARRIED.via(
          Denial.Kind.WRITE, path, "it would bring", OsText.path(source));
    }
    if (!crosses(source, path)) {
      return null;
    }
    return judgeTree(
        source,
        path,
        inner ->
            isSettings(source + inner) != isSettings(path + inner)
                || bringsLink(source + inner, path + inner));
  }

  /** Refuses a link through which a package's settings would be found outside any package. */
  public @Nullable Denial judgeLink(String text, String path) {
    // Package managers make thousands of links inside packages, and those need no search.
    if (holdsPackages(path)) {
      return null;
    }
    String target = targetOf(path, text);
    if (!holdsPackages(target + "/x")) {
      return null;
    }
    Denial denial =
        judgeTree(
            target,
            path,
            inner ->
                (!isSettings(target + inner) && isSettings(path + inner))
                    || (isEditorLink(target + inner) && !holdsPackages(path + inner)));
    if (denial == null && !Files.isRegularFile(OsText.path(target))) {
      if (LINKED.size() >= MAX_LINKED) {
        return DenialReason.UNSEARCHED.via(
            Denial.Kind.WRITE, path, "it leads to", OsText.path(target));
      }
      LINKED.add(names(target));
    }
    return denial;
  }

  /** The instruction files that a rename would take into or out of packages, by the other name. */
  public List<String> instructionFilesMoved(String source, String path) throws IOException {
    if (!crosses(source, path)) {
      return List.of();
    }
    return find(
            source, inner -> isInstructionFile(source + inner) != isInstructionFile(path + inner))
        .stream()
        .map(inner -> isInstructionFile(path + inner) ? path + inner : source + inner)
        .toList();
  }

  private @Nullable Denial judgeTree(String source, String path, Predicate<String> refused) {
    try {
      List<String> found = find(source, refused);
      return found.isEmpty()
          ? null
          : DenialReason.CARRIED.via(
              Denial.Kind.WRITE, path, "it would bring", OsText.path(source + found.get(0)));
    } catch (IOException e) {
      return DenialReason.UNSEARCHED.via(
          Denial.Kind.WRITE, path, "it would bring", OsText.path(source));
    }
  }

  /** The wanted entries below a folder, each as what follows the folder's own path. */
  private static List<String> find(String folder, Predicate<String> wanted) throws IOException {
    Path top = OsText.path(folder);
    if (Files.notExists(top, LinkOption.NOFOLLOW_LINKS)) {
      return List.of();
    }
    List<String> found = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(top)) {
      int seen = 0;
      for (var entries = tree.skip(1).iterator(); entries.hasNext(); ) {
        if (++seen > MAX_ENTRIES) {
          throw new IOException("it holds more than " + MAX_ENTRIES + " files");
        }
        String inner = OsText.of(entries.next()).substring(folder.length());
        if (wanted.test(inner)) {
          found.add(inner);
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return found;
  }

  /** Whether the source is a link that could not have been made where it is moved to. */
  private boolean bringsLink(String source, String path) {
    if (holdsPackages(path) || !Files.isSymbolicLink(OsText.path(source))) {
      return false;
    }
    try {
      String text = OsText.of(Files.readSymbolicLink(OsText.path(source)));
      return ToolSettings.isEditorFolder(OsText.of(OsText.path(path).getFileName()))
          || judgeLink(text, path) != null;
    } catch (IOException e) {
      return true;
    }
  }

  /** Where a symbolic link with this text would lead from a path. */
  private String targetOf(String link, String text) {
    Path target = OsText.path(link).resolveSibling(OsText.path(text));
    try {
      return OsText.of(new FilesystemSnapshot(where).resolve(target).target());
    } catch (PlinthException tooLong) {
      // No tool can start in a folder that cannot be named, but its text still says where it is.
      return OsText.of(target.normalize());
    }
  }

  private static boolean isEditorLink(String path) {
    Path file = OsText.path(path);
    return ToolSettings.isEditorFolder(OsText.of(file.getFileName())) && Files.isSymbolicLink(file);
  }

  private boolean crosses(String source, String path) {
    if (!isWatched(source) || !isWatched(path)) {
      return false;
    }
    return holdsPackages(source) != holdsPackages(path)
        || holdsPackages(source + "/x") != holdsPackages(path + "/x")
        || leadsToLinked(path);
  }

  private boolean leadsToLinked(String path) {
    List<String> names = names(path);
    return LINKED.stream()
        .anyMatch(
            each -> each.size() > names.size() && each.subList(0, names.size()).equals(names));
  }

  private boolean isWatched(String path) {
    WritableRoots.Root root = roots.rootOf(path);
    return root != null && root.zone() != Zone.CACHE;
  }

  private boolean isSettings(String path) {
    return refusalAt(path, names(path), Act.CREATE, roots.rootOf(path)) != null;
  }

  private boolean holdsPackages(String folder) {
    WritableRoots.Root root = roots.rootOf(folder);
    List<String> names = names(folder);
    return root != null && root.zone() != Zone.CACHE && isSpared(names, names.size(), root);
  }

  /** Whether the folder that the first names lead to holds packages. */
  private static boolean isSpared(List<String> names, int depth, WritableRoots.Root root) {
    int first = root.zone() == Zone.WORKSPACE ? root.depth() : 0;
    if (depth <= first || !ToolSettings.holdsPackages(names.subList(first, depth))) {
      return false;
    }
    for (int end = depth; end > first && !LINKED.isEmpty(); end--) {
      if (LINKED.contains(names.subList(0, end))) {
        return false;
      }
    }
    return true;
  }

  private List<String> names(String path) {
    return PathTable.names(path, matching);
  }
}
