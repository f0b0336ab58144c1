package dev.plinth.supervisor.sandbox.linux.mounts;

import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.BareRepositories;
import dev.plinth.profiles.floor.ToolSettings;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.sandbox.linux.setup.SessionCleanup;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the floor by walking the writable roots, before a command and after it. */
final class FloorScan {
  private static final int MAX_ENTRIES = 2_000_000;
  private static final int REMEMBERED = 4096;

  /** What the git gate made is new to the command that asked for it, and yet must stay. */
  private static final Set<String> MADE_WITH_PERMISSION = new LinkedHashSet<>();

  private final FileRules rules;
  private final FileLayout layout;
  private final List<String> roots;
  private final String workspace;
  private final List<String> hiddenNames;
  private final List<String> present = new ArrayList<>();
  private final List<String> hiddenByName = new ArrayList<>();
  private final Set<String> knownLives = new HashSet<>();

  /** The links, and the folders that could not be listed, from before the command. */
  private final Set<String> knownLinks = new HashSet<>();

  private final Set<String> unlisted = new HashSet<>();

  /** Each absent by-path entry, with its deepest ancestor that exists. */
  private final Map<Path, Path> absent = new HashMap<>();

  FloorScan(FileRules rules, List<String> writable, Path workspace) throws IOException {
    this.rules = rules;
    this.workspace = OsText.of(workspace);
    this.layout = rules.layout();
    this.roots = writable.stream().filter(layout.writable()::contains).toList();
    this.hiddenNames = layout.hiddenNames().stream().map(NameMatching.FOLDED::key).toList();
    for (String path :
        Stream.concat(layout.floorPaths().keySet().stream(), layout.hidden().stream()).toList()) {
      if (Subtrees.anyContains(writable, path)) {
        noteByPath(OsText.path(path));
      }
    }
    walk(roots, this::noteBefore, unlisted::add);
    // What cannot be searched may hold the floor, so none of it may change.
    present.addAll(unlisted);
    if (!hiddenNames.isEmpty()) {
      walk(List.of(this.workspace), (path, link) -> noteIfHidden(path), hiddenByName::add);
    }
  }

  private boolean noteBefore(String path, boolean link) {
    if (link) {
      knownLinks.add(linkOf(path));
    }
    if (!isFloorName(path, link) || refusal(path) == null) {
      return false;
    }
    knownLives.add(lifeOf(path));
    if (isHead(path)) {
      BareRepositories.CODE.stream()
          .map(OsText.path(path)::resolveSibling)
          .filter(code -> Files.exists(code, LinkOption.NOFOLLOW_LINKS))
          .map(OsText::of)
          .filter(code -> refusal(code) != null)
          .forEach(present::add);
    }
    return present.add(path);
  }

  private boolean noteIfHidden(String path) {
    String name = NameMatching.FOLDED.key(nameOf(path));
    return hiddenNames.stream().anyMatch(glob -> Glob.matchesName(glob, name))
        && rules.judgeRead(path) != null
        && hiddenByName.add(path);
  }

  /** The floor paths in writable places that existed when the command started. */
  List<String> present() {
    return present;
  }

  List<String> hiddenByName() {
    return hiddenByName;
  }

  /** Gives each floor path that has appeared, with the rule that it breaks. */
  synchronized void forEachNew(BiConsumer<String, Denial> action) {
    absent.forEach(
        (path, ancestor) -> {
          Path culprit = firstLinkOrEnd(ancestor, path);
          Denial denial = rules.judgeWrite(OsText.of(path), Act.REPLACE);
          if (denial != null
              && Files.exists(culprit, LinkOption.NOFOLLOW_LINKS)
              && !wasPermitted(lifeOf(OsText.of(culprit)))) {
            action.accept(OsText.of(culprit), denial);
          }
        });
    try {
      walk(
          roots,
          (path, link) -> checkAfter(path, link, action),
          folder -> {
            if (!unlisted.contains(folder)) {
              action.accept("", unchecked(folder, "list it"));
            }
          });
    } catch (IOException e) {
      action.accept("", unchecked(String.join(", ", roots), e.getMessage()));
    }
  }

  private boolean checkAfter(String path, boolean link, BiConsumer<String, Denial> action) {
    Denial denial = null;
    if (isFloorName(path, link)) {
      String life = lifeOf(path);
      // A file that was mounted read-only is new only if the person has saved it anew.
      if (knownLives.contains(life) || wasPermitted(life) || (!link && isSavedSettings(path))) {
        return refusal(path) != null;
      }
      denial = refusal(path);
      if (denial == null && !isHead(path) && !isShipped(path)) {
        permit(life);
      }
    }
    if (denial == null && link && !knownLinks.contains(linkOf(path))) {
      denial = rules.judgeArrival(textOf(path), path, true);
    }
    if (denial != null) {
      action.accept(path, denial);
    }
    return denial != null;
  }

  private boolean isSavedSettings(String path) {
    return isSettings(path) && present.contains(path) && Files.isRegularFile(OsText.path(path));
  }

  /** A package's settings are allowed where they are, and nowhere that they may be moved to. */
  private boolean isShipped(String path) {
    return (isSettings(path) || ToolSettings.isEditorFolder(nameOf(path)))
        && roots.stream()
            .filter(root -> Subtrees.contains(root, path))
            .map(root -> root.equals(workspace) ? path.substring(root.length()) : path)
            .anyMatch(inner -> ToolSettings.holdsPackages(List.of(inner.split("/", -1))));
  }

  private static Denial unchecked(String path, @Nullable String step) {
    return new Denial(
        Denial.Kind.WRITE,
        path,
        "floor.unchecked",
        "could not be searched for new floor paths: cannot " + step,
        "Look for new .git folders and agents' settings there before you use it.");
  }

  private void noteByPath(Path path) {
    Path ancestor = path;
    while (!Files.exists(ancestor, LinkOption.NOFOLLOW_LINKS)) {
      ancestor = Objects.requireNonNull(ancestor.getParent());
    }
    if (ancestor.equals(path)) {
      present.add(OsText.of(path));
    } else {
      absent.put(path, ancestor);
    }
  }

  private @Nullable Denial refusal(String path) {
    Path file = OsText.path(path);
    if (Files.isSymbolicLink(file)) {
      return rules.judgeWrite(path, Act.REPLACE);
    }
    return rules.judgeWrite(path, Files.isDirectory(file) ? Act.MAKE_DIRECTORY : Act.CREATE);
  }

  /** In any letter case: the rules then say whether this filesystem folds it. */
  private boolean isFloorName(String path, boolean link) {
    String name = nameOf(path);
    return isHead(path)
        || layout.floorNames().stream().anyMatch(name::equalsIgnoreCase)
        || isSettings(path)
        || (link && ToolSettings.isEditorFolder(name));
  }

  private static boolean isSettings(String path) {
    String folder = path.substring(0, Math.max(0, path.lastIndexOf('/')));
    return ToolSettings.isSettings(nameOf(folder), nameOf(path));
  }

  /** Harmless until its neighbours make it a repository's, so it is judged anew each time. */
  private static boolean isHead(String path) {
    return nameOf(path).equalsIgnoreCase("HEAD");
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private static String linkOf(String path) {
    return path + "\0" + textOf(path);
  }

  private static String textOf(String link) {
    try {
      return OsText.of(Files.readSymbolicLink(OsText.path(link)));
    } catch (IOException gone) {
      return ".";
    }
  }

  /**
   * @param settled is shown each path and whether it is a link, and says to go no deeper
   * @param closed is given each folder that a command could work in and that cannot be listed
   */
  private void walk(
      List<String> trees, BiPredicate<String, Boolean> settled, Consumer<String> closed)
      throws IOException {
    SimpleFileVisitor<Path> visitor =
        new SimpleFileVisitor<>() {
          private int seen;

          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
              throws IOException {
            boolean skip = note(directory, false) || layout.caches().contains(OsText.of(directory));
            return skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            note(file, attributes.isSymbolicLink());
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
            if (!(cause instanceof NoSuchFileException) && !note(file, false)) {
              // If the entry itself cannot be looked at, it is its folder that is closed.
              Path folder = Files.exists(file, LinkOption.NOFOLLOW_LINKS) ? file : file.getParent();
              if (folder != null && canBeEntered(folder)) {
                closed.accept(OsText.of(folder));
              }
            }
            return FileVisitResult.CONTINUE;
          }

          private boolean note(Path path, boolean link) throws IOException {
            if (++seen > MAX_ENTRIES) {
              throw new IOException(
                  "search more than "
                      + MAX_ENTRIES
                      + " files for the floor in the mounts tier: choose a smaller workspace");
            }
            return settled.test(OsText.of(path), link);
          }
        };
    for (String tree : trees) {
      Files.walkFileTree(OsText.path(tree), visitor);
    }
  }

  /** A folder's owner can open it again with chmod. */
  private static boolean canBeEntered(Path folder) {
    try {
      return Files.isExecutable(folder)
          || Files.getAttribute(folder, "unix:uid").equals(Processes.userId());
    } catch (IOException e) {
      return !(e instanceof NoSuchFileException);
    }
  }

  private static Path firstLinkOrEnd(Path from, Path to) {
    Path current = from;
    for (Path name : from.relativize(to)) {
      current = current.resolve(name);
      if (Files.isSymbolicLink(current)) {
        break;
      }
    }
    return current;
  }

  private static String lifeOf(String path) {
    return SessionCleanup.identityOf(path) + path.substring(path.lastIndexOf('/'));
  }

  private static synchronized boolean wasPermitted(String life) {
    return MADE_WITH_PERMISSION.contains(life);
  }

  private static synchronized void permit(String life) {
    MADE_WITH_PERMISSION.add(life);
    if (MADE_WITH_PERMISSION.size() > REMEMBERED) {
      MADE_WITH_PERMISSION.remove(MADE_WITH_PERMISSION.iterator().next());
    }
  }
}
