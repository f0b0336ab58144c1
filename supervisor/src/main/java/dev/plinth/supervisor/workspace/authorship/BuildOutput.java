package dev.plinth.supervisor.workspace.authorship;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Subtrees;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Recognises what build tools write. A name that people also use for sources, such as {@code
 * build}, counts only with evidence inside it or beside it.
 */
final class BuildOutput {
  private static final int MAX_PATH = 4096;
  private static final int MAX_REMEMBERED = 20_000;
  private static final int MAX_IGNORE_BYTES = 256 << 10;

  private static final Set<String> TOOL_FOLDERS =
      words(
          "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox"
              + " .next .nuxt .svelte-kit .angular .turbo .parcel-cache .nyc_output .dart_tool"
              + " .zig-cache .stack-work dist-newstyle CMakeFiles autom4te.cache");
  private static final Set<String> TOOL_FILES =
      words(".coverage .eslintcache .DS_Store .ninja_log .ninja_deps CMakeCache.txt");
  private static final Set<String> TOOL_SUFFIXES = words("o pyc pyo class gcda gcno tsbuildinfo");

  /** A file that a tool puts at the top of a folder of any name that it owns. */
  private static final Set<String> MARKERS =
      words("CACHEDIR.TAG pyvenv.cfg CMakeCache.txt meson-private .rustc_info.json maven-status");

  private static final Set<String> MANIFESTS =
      words(
          "package.json pyproject.toml setup.py pom.xml Cargo.toml build.gradle build.gradle.kts"
              + " build.sbt go.mod mix.exs dune-project pubspec.yaml Package.swift build.zig"
              + " CMakeLists.txt meson.build Makefile makefile GNUmakefile");

  /** With one of these, a marked folder is a project that was built in place. */
  private static final Set<String> SOURCE_SIGNS =
      words(".git CMakeLists.txt meson.build pyproject.toml setup.py requirements.txt Cargo.toml");

  /** Folders that the tool of a manifest beside them always writes. */
  private static final Map<String, Set<String>> OWNERS =
      Map.of(
          "target", words("pom.xml Cargo.toml build.sbt"),
          "build", words("build.gradle build.gradle.kts pubspec.yaml"),
          ".gradle", words("build.gradle build.gradle.kts settings.gradle settings.gradle.kts"),
          "dist", words("package.json pyproject.toml setup.py"),
          "_build", words("mix.exs dune-project"),
          ".build", words("Package.swift"),
          "zig-out", words("build.zig"));

  /** Folders that count when git ignores them and any manifest is beside them. */
  private static final Set<String> USUAL_NAMES =
      words("build _build dist out target obj coverage htmlcov");

  private final String workspace;
  private final Authorship marks;
  private final Predicate<String> madeUnmarked;

  // A removal takes the evidence away as it goes, so a match must outlast the cache of all
  // verdicts.
  private final Set<String> recognised = ConcurrentHashMap.newKeySet();
  private final Map<String, MarkedFolder> marked = new ConcurrentHashMap<>();
  private final Map<String, Optional<String>> roots = new ConcurrentHashMap<>();

  BuildOutput(String workspace, Authorship marks, Predicate<String> madeUnmarked) {
    this.madeUnmarked = madeUnmarked;
    this.workspace = workspace;
    this.marks = marks;
  }

  /** Whether a file of this name can show that a folder is output. */
  static boolean isEvidence(String path) {
    String name = PathTree.nameOf(path);
    return MARKERS.contains(name) || MANIFESTS.contains(name) || name.equals(".gitignore");
  }

  /** Whether only tools give a file or folder this name. */
  static boolean isToolsName(String name) {
    return isToolsFolder(name) || isToolsFile(name);
  }

  private static boolean isToolsFolder(String name) {
    return TOOL_FOLDERS.contains(name) || name.endsWith(".egg-info");
  }

  private static boolean isToolsFile(String name) {
    int dot = name.lastIndexOf('.');
    return TOOL_FILES.contains(name)
        || (dot > 0 && TOOL_SUFFIXES.contains(name.substring(dot + 1)));
  }

  /** The outermost folder of output that holds the path, or the path if it is output itself. */
  @Nullable String rootOf(String path) {
    String root = enclosing(path);
    MarkedFolder folder = root == null ? null : marked.get(root);
    return folder != null && folder.mayBeSource(path) ? null : root;
  }

  private @Nullable String enclosing(String path) {
    if (path.length() > MAX_PATH) {
      return null;
    }
    String root = folderRoot(PathTree.parentOf(path));
    if (root != null) {
      return root;
    }
    String name = PathTree.nameOf(path);
    if (Files.isDirectory(OsText.path(path), LinkOption.NOFOLLOW_LINKS)) {
      return folderRoot(path);
    }
    return isToolsFile(name) || recognised.contains(path) ? path : null;
  }

  private @Nullable String folderRoot(String folder) {
    // The workspace may itself lie in a folder that looks like output.
    if (folder.isEmpty() || Subtrees.contains(folder, workspace)) {
      return null;
    }
    Optional<String> known = roots.get(folder);
    if (known == null) {
      String root = folderRoot(PathTree.parentOf(folder));
      if (root == null && (recognised.contains(folder) || isOutput(folder))) {
        recognised.add(folder);
        root = folder;
      }
      if (roots.size() >= MAX_REMEMBERED) {
        roots.clear();
      }
      known = Optional.ofNullable(root);
      roots.put(folder, known);
    }
    return known.orElse(null);
  }

  private boolean isOutput(String folder) {
    String name = PathTree.nameOf(folder);
    String parent = PathTree.parentOf(folder);
    if (isToolsFolder(name)) {
      return true;
    }
    // A command could plant evidence, so its own counts only for a folder that commands made too.
    boolean made = marks.at(folder).made() || madeUnmarked.test(folder);
    if (holdsAny(folder, MARKERS, made)) {
      if (holdsAny(folder, SOURCE_SIGNS, true)) {
        return false;
      }
      marked.put(folder, new MarkedFolder(folder));
      return true;
    }
    return holdsAny(parent, OWNERS.getOrDefault(name, Set.of()), made)
        || (USUAL_NAMES.contains(name) && holdsAny(parent, MANIFESTS, made) && isIgnored(folder));
  }

  private boolean holdsAny(String folder, Set<String> names, boolean evenIfPlanted) {
    for (String name : names) {
      String path = folder + "/" + name;
      if (Files.exists(OsText.path(path)) && (evenIfPlanted || !isPlanted(path))) {
        return true;
      }
    }
    return false;
  }

  private boolean isPlanted(String path) {
    Mark mark = marks.at(path);
    return mark.made() || mark.origin() != null || madeUnmarked.test(path);
  }

  /** Only a line that names the folder outright counts, and no exception may mention it. */
  private boolean isIgnored(String folder) {
    String name = PathTree.nameOf(folder);
    for (String above = PathTree.parentOf(folder);
        !above.isEmpty() && Subtrees.contains(workspace, above);
        above = PathTree.parentOf(above)) {
      List<String> lines = ignoreLines(above + "/.gitignore");
      String anchored = folder.substring(above.length());
      Set<String> spellings =
          Set.copyOf(List.of(name, "**/" + name, anchored, anchored.substring(1)));
      if (lines.stream().anyMatch(line -> line.startsWith("!") && line.contains(name + "/"))) {
        return false;
      }
      if (lines.stream().anyMatch(line -> spellings.contains(line.replaceFirst("/\\**$", "")))) {
        return true;
      }
    }
    return false;
  }

  private List<String> ignoreLines(String path) {
    FileStat file = FileStat.of(path);
    // Part of a list is no evidence, since the rest may hold an exception.
    if (file == null
        || !file.isFile()
        || file.size() > MAX_IGNORE_BYTES
        || isPlanted(path)
        || marks.at(path).isLive()) {
      return List.of();
    }
    try (InputStream content = Files.newInputStream(OsText.path(path), LinkOption.NOFOLLOW_LINKS)) {
      String text = OsText.decode(content.readNBytes(MAX_IGNORE_BYTES)).replace("\uFEFF", "");
      return text.lines().map(String::strip).toList();
    } catch (IOException e) {
      return List.of();
    }
  }

  private static Set<String> words(String list) {
    return Set.of(list.split(" "));
  }
}
