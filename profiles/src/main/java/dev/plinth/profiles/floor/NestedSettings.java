package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import dev.plinth.profiles.paths.TempFolders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds {@link ToolSettings} and instruction files at any depth of the writable roots. Packages,
 * caches and temp are spared, so a folder is searched when a rename or a link takes it across that
 * line.
 */
public final class NestedSettings {
  private static final int MAX_ENTRIES = 1_000_000;

  private final SparedLinks linked;
  private final Surroundings where;
  private final NameMatching matching;
  private final WritableRoots roots;
  private final List<List<String>> instructionNames;

  public NestedSettings(Surroundings where, Path nest, NameMatching matching, WritableRoots roots) {
    linked = SparedLinks.in(nest, "settings");
    this.where = where;
    this.matching = matching;
    this.roots = roots;
    instructionNames =
        FloorLists.INSTRUCTIONS.stream()
            .map(name -> List.of(matching.key(name).split("/")))
            .toList();
  }

  @Nullable DenialReason refusalAt(
      String path, List<String> names, Act act, WritableRoots.@Nullable Root root) {
    if (names.isEmpty() || (!isProject(root) && linked.isEmpty())) {
      return null;
    }
    // A workspace may lie below a settings folder. A grant of one lifts nothing.
    int first = root != null && root.zone() == Zone.WORKSPACE ? root.depth() - 1 : 0;
    for (int depth = first; depth < names.size(); depth++) {
      String folder = depth == 0 ? "" : names.get(depth - 1);
      if (ToolSettings.isSettings(folder, names.get(depth))
          && !isSpared(names, depth, root)
          && !ToolSettings.leadsToWorktree(names, depth, act)) {
        return ToolSettings.isEditors(folder, names.get(depth))
            ? DenialReason.EDITOR
            : DenialReason.NEST;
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
      for (List<String> file : instructionNames) {
        int end = depth + file.size();
        if (end <= names.size()
            && file.get(0).equals(names.get(depth))
            && file.equals(names.subList(depth, end))
            && !isSpared(names, depth, root)) {
          return true;
        }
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
    if (!linked.isEmpty()
        && Files.isDirectory(OsText.path(source), LinkOption.NOFOLLOW_LINKS)
        && !linked.moving(source, path)) {
      return DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, path);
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
    if (holdsPackages(path) && linked.leadsBelow(names(path))) {
      return DenialReason.CARRIED.of(Denial.Kind.WRITE, path);
    }
    // Package managers make thousands of links inside packages, and those need no search.
    if (holdsPackages(path)) {
      return null;
    }
    if (ToolSettings.isGithubFolder(nameOf(path))) {
      return DenialReason.EDITOR_FOLDER.of(Denial.Kind.WRITE, path);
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
    // Also for a file, which a folder could replace.
    if (denial == null && !linked.add(path, names(target))) {
      return DenialReason.UNSEARCHED.via(
          Denial.Kind.WRITE, path, "it leads to", OsText.path(target));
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
    if ((holdsPackages(path) && !linked.leadsBelow(names(path)))
        || !Files.isSymbolicLink(OsText.path(source))) {
      return false;
    }
    try {
      String text = OsText.of(Files.readSymbolicLink(OsText.path(source)));
      return ToolSettings.isEditorFolder(nameOf(path)) || judgeLink(text, path) != null;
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
    return holdsPackages(source) != holdsPackages(path)
        || holdsPackages(source + "/x") != holdsPackages(path + "/x")
        || ToolSettings.isGithubFolder(nameOf(source)) != ToolSettings.isGithubFolder(nameOf(path))
        || linked.leadsBelow(names(path));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf(File.separatorChar) + 1);
  }

  private static boolean isProject(WritableRoots.@Nullable Root root) {
    return root != null && root.zone() != Zone.CACHE;
  }

  private boolean isSettings(String path) {
    return refusalAt(path, names(path), Act.CREATE, roots.rootOf(path)) != null;
  }

  /** Whether commands can make settings in the folder. */
  private boolean holdsPackages(String folder) {
    WritableRoots.Root root = roots.rootOf(folder);
    List<String> names = names(folder);
    return (root != null || TempFolders.contain(folder)) && isSpared(names, names.size(), root);
  }

  /** Whether names do not count in the folder that the first names lead to. */
  private boolean isSpared(List<String> names, int depth, WritableRoots.@Nullable Root root) {
    if (!isProject(root)) {
      return !linked.covers(names.subList(0, depth), 0);
    }
    int first = root != null && root.zone() == Zone.WORKSPACE ? root.depth() : 0;
    return depth > first
        && ToolSettings.holdsPackages(names.subList(first, depth))
        && !linked.covers(names.subList(0, depth), first);
  }

  private List<String> names(String path) {
    return PathTable.names(path, matching);
  }
}
