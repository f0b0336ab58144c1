package dev.plinth.supervisor.linux;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.Act;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.host.Trees;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the floor by walking the writable roots, before a command and after it. */
final class FloorSurvey {
  private static final int MAX_ENTRIES = 2_000_000;
  private static final int REMEMBERED = 4096;

  /** What the git gate made is new to the command that asked for it, and yet must stay. */
  private static final Set<String> MADE_WITH_PERMISSION = new LinkedHashSet<>();

  private final FileRules rules;
  private final FileLayout layout;
  private final List<String> roots;
  private final List<PathMatcher> hiddenNames;
  private final List<String> present = new ArrayList<>();
  private final List<String> hiddenByName = new ArrayList<>();
  private final Set<String> knownLives = new HashSet<>();

  /** Each absent by-path entry, with its deepest ancestor that exists. */
  private final Map<Path, Path> absent = new HashMap<>();

  FloorSurvey(FileRules rules, List<String> writable, Path workspace) throws IOException {
    this.rules = rules;
    this.layout = rules.layout();
    this.roots = writable.stream().filter(layout.writable()::contains).toList();
    this.hiddenNames =
        layout.hiddenNames().stream()
            .map(glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob))
            .toList();
    for (String path :
        Stream.concat(layout.floorPaths().keySet().stream(), layout.hidden().stream()).toList()) {
      if (Trees.anyContains(writable, path)) {
        noteByPath(OsText.path(path));
      }
    }
    for (String path : walk(roots, this::isFloorName)) {
      if (refusal(path) != null) {
        knownLives.add(lifeOf(path));
        present.add(path);
      }
    }
    if (!hiddenNames.isEmpty()) {
      hiddenByName.addAll(
          walk(
              List.of(OsText.of(workspace)),
              name -> hiddenNames.stream().anyMatch(glob -> glob.matches(name))));
      hiddenByName.removeIf(path -> rules.judgeRead(path) == null);
    }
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
      for (String path : walk(roots, this::isFloorName)) {
        String life = lifeOf(path);
        if (!knownLives.contains(life) && !wasPermitted(life)) {
          Denial denial = refusal(path);
          if (denial != null) {
            action.accept(path, denial);
          } else if (!isHead(OsText.path(path))) {
            permit(life);
          }
        }
      }
    } catch (IOException e) {
      action.accept(
          "",
          new Denial(
              Denial.Kind.WRITE,
              String.join(", ", roots),
              "floor.unchecked",
              "could not be searched for new floor paths: cannot " + e.getMessage(),
              "Look for new .git folders there before you run git."));
    }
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
    return rules.judgeWrite(
        path,
        Files.isDirectory(OsText.path(path), LinkOption.NOFOLLOW_LINKS)
            ? Act.MAKE_DIRECTORY
            : Act.CREATE);
  }

  /** In any letter case: the rules then say whether this filesystem folds it. */
  private boolean isFloorName(Path name) {
    return isHead(name) || layout.floorNames().stream().anyMatch(name.toString()::equalsIgnoreCase);
  }

  /** Harmless until its neighbours make it a repository's, so it is judged anew each time. */
  private static boolean isHead(Path path) {
    return String.valueOf(path.getFileName()).equalsIgnoreCase("HEAD");
  }

  private List<String> walk(List<String> trees, Predicate<Path> wanted) throws IOException {
    List<String> found = new ArrayList<>();
    SimpleFileVisitor<Path> visitor =
        new SimpleFileVisitor<>() {
          private int seen;

          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
              throws IOException {
            boolean skip = note(directory) || layout.caches().contains(OsText.of(directory));
            return skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            note(file);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException unreadable)
              throws IOException {
            // A directory that cannot be listed can still be worked in.
            if (!note(file) && Files.isExecutable(file)) {
              layout.floorNames().stream()
                  .map(file::resolve)
                  .filter(
                      path ->
                          wanted.test(path.getFileName())
                              && Files.exists(path, LinkOption.NOFOLLOW_LINKS))
                  .forEach(path -> found.add(OsText.of(path)));
            }
            return FileVisitResult.CONTINUE;
          }

          private boolean note(Path path) throws IOException {
            if (++seen > MAX_ENTRIES) {
              throw new IOException(
                  "search more than "
                      + MAX_ENTRIES
                      + " files for the floor in the mounts tier: choose a smaller workspace");
            }
            Path name = path.getFileName();
            return name != null && wanted.test(name) && found.add(OsText.of(path));
          }
        };
    for (String tree : trees) {
      Files.walkFileTree(OsText.path(tree), visitor);
    }
    return found;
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
    return Leftovers.identityOf(path) + path.substring(path.lastIndexOf('/'));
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
