package dev.plinth.supervisor.sandbox.macos;

import static dev.plinth.profiles.paths.Subtrees.parentOf;
import static dev.plinth.supervisor.sandbox.macos.Sbpl.both;
import static dev.plinth.supervisor.sandbox.macos.Sbpl.literal;
import static dev.plinth.supervisor.sandbox.macos.Sbpl.regex;
import static dev.plinth.supervisor.sandbox.macos.Sbpl.subpath;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.ToolSettings;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.Subtrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file rules in Seatbelt's terms. The last rule that matches wins, so trees are written from
 * the outermost to the innermost. A rule for one operation beats a wildcard wherever it stands, so
 * reads always name theirs, and writes do so only in the pins, which nothing may lift.
 */
final class FilePolicy {
  static final String READ = "file-read-data file-read-xattr";
  private static final String SUBAGENTS = "/subagents";
  private static final String WRITE = "file-write*";
  private static final String ANY_NAME = "/[^/]+";
  private static final String AND_BELOW = "(/|$)";
  private static final int MAX_GROUP_BYTES = 380;

  private final Sbpl policy;
  private final FileRules rules;
  private final FileLayout layout;
  private final PolicyInputs extras;
  private final List<String> guarded;

  /** The roots that the rules really allow: a grant of a floor path lifts nothing. */
  private final List<String> roots;

  FilePolicy(Sbpl policy, FileRules rules, PolicyInputs extras) {
    this.policy = policy;
    this.rules = rules;
    this.extras = extras;
    layout = ForeignPaths.posix(rules.layout());
    guarded =
        Stream.concat(layout.floorPaths().keySet().stream(), layout.hidden().stream())
            .filter(path -> !isTranscript(path) || allows(parentOf(path) + "/x", Act.CREATE))
            .distinct()
            .toList();
    roots =
        Stream.concat(layout.writable().stream(), layout.caches().stream())
            .distinct()
            .filter(root -> allows(root, Act.MODIFY))
            .toList();
  }

  void write() {
    policy.append("\n; Reads\n(allow file-read-metadata)\n");
    writeReads();
    policy.append("\n; Writable roots, and the floor in them\n");
    writeChanges();
    policy.append("\n; Each session's temp is its own\n");
    writeTemp();
    policy.append("\n; Hidden names\n");
    writeHiddenNames();
    policy.append("\n; What leads to a root, the floor or a secret stays in place\n");
    writePins();
    writeSurvey();
  }

  private void writeSurvey() {
    FloorSurvey survey = extras.survey();
    survey.hardLinks.forEach(
        (path, denial) -> {
          policy.deny(WRITE, literal(path));
          if (!denial.rule().startsWith("floor")) {
            policy.deny(READ, literal(path));
          }
        });
    survey.readOnly.forEach(path -> policy.deny(WRITE, subpath(path)));
    Set<String> folders = new TreeSet<>();
    for (Set<String> found :
        List.of(survey.nested.keySet(), survey.hardLinks.keySet(), survey.readOnly)) {
      for (String path : found) {
        for (String at = path; rootOf(at) != null && !roots.contains(at); at = parentOf(at)) {
          folders.add(at);
        }
      }
    }
    folders.forEach(path -> policy.deny("file-write-create file-write-unlink", literal(path)));
  }

  private void writeReads() {
    policy.allow(READ, literal("/"));
    Layers layers = new Layers();
    // A project may have thousands of transcripts, and gets more while the command runs.
    for (String folder : foldersOf(FilePolicy::isSessionTranscript, Subtrees::parentOf)) {
      layers.add(folder + "/x", () -> policy.deny(READ, anyNameIn(folder, "\\.jsonl$")));
    }
    for (String folder :
        foldersOf(FilePolicy::isSubagentFolder, path -> parentOf(parentOf(path)))) {
      layers.add(
          folder + "/x" + SUBAGENTS,
          () -> policy.deny(READ, anyNameIn(folder, SUBAGENTS + AND_BELOW)));
    }
    layout.hidden().stream()
        .filter(path -> !isTranscript(path))
        .flatMap(path -> Stream.of(path, asStored(path)))
        .distinct()
        .forEach(path -> layers.add(path, () -> policy.deny(READ, subpath(path))));
    Stream.of(layout.readable(), roots, extras.readable())
        .flatMap(List::stream)
        .distinct()
        .filter(path -> path.equals("/") || rules.judgeRead(ForeignPaths.local(path)) == null)
        .filter(
            path -> layout.readable().contains(path) || Subtrees.anyContains(layout.hidden(), path))
        .forEach(path -> layers.add(path, () -> policy.allow(READ, subpath(path))));
    layers.write();
  }

  private List<String> foldersOf(Predicate<String> hidden, UnaryOperator<String> folder) {
    return layout.hidden().stream()
        .filter(hidden)
        .map(folder)
        .distinct()
        .map(each -> asStored(each))
        .toList();
  }

  private static boolean isTranscript(String path) {
    return isSessionTranscript(path) || isSubagentFolder(path);
  }

  private static boolean isSessionTranscript(String path) {
    return path.endsWith(".jsonl") && parentOf(parentOf(path)).endsWith("/projects");
  }

  /** Claude Code names a project's folder after its path, so the name starts with a dash. */
  private static boolean isSubagentFolder(String path) {
    return path.endsWith(SUBAGENTS) && parentOf(parentOf(path)).matches("(?s).*/projects/-[^/]*");
  }

  private static String anyNameIn(String folder, String ending) {
    return both(subpath(folder), regex("^" + ANY_NAME.repeat(depth(folder) + 1) + ending));
  }

  private void writeChanges() {
    Layers layers = new Layers();
    for (String path : guarded) {
      String root = rootOf(path);
      if (root != null) {
        layers.add(
            path,
            () -> {
              policy.deny(WRITE, subpath(path));
              // A name that does not exist yet reaches Seatbelt as the command spelled it.
              policy.deny(WRITE, spelled(root, path, AND_BELOW));
            });
      }
    }
    roots.forEach(root -> layers.add(root, () -> open(root)));
    layers.write();
  }

  private void open(String root) {
    policy.allow(WRITE, subpath(root));
    if (layout.writable().contains(root)) {
      // A granted package folder, and a place that the git gate opens, are spared whole.
      if (!allows(root + "/x/.mcp.json", Act.CREATE)) {
        closeToolSettings(root);
      }
      layout.floorNames().forEach(name -> policy.deny(WRITE, named(root, NamePatterns.of(name))));
    }
  }

  /** Closed at any depth, opened again in packages, and closed again for packages in settings. */
  private void closeToolSettings(String root) {
    List<String> folders = alternatives(ToolSettings.AGENT_FOLDERS, NamePatterns::of);
    Stream.of(
            ToolSettings.AGENT_FILES,
            ToolSettings.EDITOR_FILES,
            ToolSettings.EDITOR_NAMES,
            List.of(ToolSettings.GITHUB_HOOKS))
        .flatMap(names -> alternatives(names, NamePatterns::ofGlob).stream())
        .forEach(names -> policy.deny(WRITE, named(root, names)));
    folders.forEach(names -> policy.deny(WRITE, named(root, names)));
    // Seatbelt cannot tell mkdir from a rename that brings a whole tree.
    alternatives(ToolSettings.EDITOR_FOLDERS, NamePatterns::of)
        .forEach(names -> policy.deny(WRITE, named(root, names, "$")));
    List<String> packages = alternatives(ToolSettings.PACKAGE_FOLDERS, NamePatterns::ofGlob);
    packages.forEach(names -> policy.allow(WRITE, named(root, names, "/")));
    for (String settings : folders) {
      for (String inner : packages) {
        policy.deny(WRITE, named(root, settings + "(" + ANY_NAME + ")*/" + inner));
      }
    }
  }

  /** Patterns that together match each name, short enough for two to fit in one string. */
  private static List<String> alternatives(List<String> names, UnaryOperator<String> spelling) {
    List<String> groups = new ArrayList<>();
    for (String name : names) {
      String pattern = spelling.apply(name);
      int last = groups.size() - 1;
      if (last >= 0 && OsText.encode(groups.get(last) + pattern).length < MAX_GROUP_BYTES) {
        groups.set(last, groups.get(last) + "|" + pattern);
      } else {
        groups.add(pattern);
      }
    }
    return groups.stream().map(group -> "(" + group + ")").toList();
  }

  private void writeTemp() {
    String everySession = regex("^" + SessionFolder.PREFIX);
    policy.deny(READ, everySession);
    policy.deny(WRITE, everySession);
    String temp = extras.temp();
    if (temp != null) {
      policy.allow(READ, subpath(temp));
      policy.allow(WRITE, subpath(temp));
      policy.deny("file-write-unlink", literal(temp));
      policy.allow(READ, subpath(SessionFolder.toolsBeside(temp)));
    }
    if (!SeatbeltPolicy.isPrivileged(rules)) {
      // Apple's bash ignores TMPDIR for here-documents. It tries /var/tmp first, which stays closed
      // since the person's own shells keep theirs there.
      String hereDocument =
          both(regex("^/private/tmp/sh-thd-[0-9]+$"), "(vnode-type REGULAR-FILE)");
      policy.allow("file-write-data", literal("/private/tmp"));
      policy.allow(READ, hereDocument);
      policy.allow(WRITE, hereDocument);
    }
  }

  /** Not in the workspace alone, since a command could move a folder from there to another root. */
  private void writeHiddenNames() {
    List<String> places =
        Stream.concat(roots.stream(), Stream.of(extras.workspace(), extras.temp()))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    for (String glob : layout.hiddenNames()) {
      for (String place : places) {
        String filter = named(place, NamePatterns.ofGlob(glob));
        policy.deny(READ, filter);
        policy.deny(WRITE, filter);
      }
    }
  }

  private void writePins() {
    Set<String> pinned = new TreeSet<>();
    Stream.concat(guarded.stream().map(Subtrees::parentOf), roots.stream().map(Subtrees::parentOf))
        .forEach(path -> pinWithAncestors(path, pinned));
    ForeignPaths.posix(rules.pinned()).stream()
        .filter(path -> !roots.contains(path) && !guarded.contains(path) && !isTranscript(path))
        .forEach(path -> pinWithAncestors(path, pinned));
    for (String path : pinned) {
      // Seatbelt cannot tell mkdir from a rename that brings a whole tree.
      policy.deny(
          "file-write-create file-write-unlink",
          spelled(Objects.requireNonNull(rootOf(path)), path, "$"));
    }
    for (String root : layout.writable()) {
      // Without a HEAD no folder is a bare repository. Git's own data is a root for gated git
      // alone.
      if (!SeatbeltPolicy.isPrivileged(rules) && roots.contains(root)) {
        for (String type : List.of("REGULAR-FILE", "SYMLINK")) {
          policy.deny(
              "file-write-create", both(named(root, "HEAD", "$"), "(vnode-type " + type + ")"));
        }
      }
    }
    for (String root : roots) {
      // The git gate may replace a repository's own folder or file.
      if (!allows(root, Act.MOVE_AWAY)) {
        policy.deny("file-write-unlink", literal(root));
        policy.deny("file-write-create", both(literal(root), "(vnode-type SYMLINK)"));
      }
    }
  }

  private void pinWithAncestors(String path, Set<String> pinned) {
    for (String at = path; !at.equals("/") && rootOf(at) != null; at = parentOf(at)) {
      if (!allows(at, Act.MOVE_AWAY)) {
        pinned.add(at);
      }
    }
  }

  private boolean allows(String path, Act act) {
    return rules.judgeWrite(ForeignPaths.local(path), act) == null;
  }

  /** The innermost root that holds the path under some spelling. */
  private @Nullable String rootOf(String path) {
    String key = NameMatching.FOLDED.key(path + "/");
    return roots.stream()
        .filter(root -> key.startsWith(NameMatching.FOLDED.key(root + "/")))
        .max(Comparator.comparingInt(FilePolicy::depth))
        .orElse(null);
  }

  /** Patterns skip the root by counting its names, so that its own spelling never matters. */
  private static String spelled(String root, String path, String ending) {
    List<String> names = List.of(path.split("/", -1));
    String rest =
        names.stream().skip(depth(root) + 1L).map(name -> "/" + name).collect(Collectors.joining());
    return both(
        subpath(root), regex("^" + ANY_NAME.repeat(depth(root)) + NamePatterns.of(rest) + ending));
  }

  private static String named(String root, String name) {
    return named(root, name, AND_BELOW);
  }

  private static String named(String root, String name, String ending) {
    String anyDepth = "^" + ANY_NAME.repeat(depth(root)) + "(" + ANY_NAME + ")*/";
    return both(subpath(root), regex(anyDepth + name + ending));
  }

  /** Seatbelt sees an existing file under the disk's spelling, which a profile's need not be. */
  private static String asStored(String path) {
    try {
      Path file = OsText.path(path);
      return Files.exists(file) ? OsText.of(file.toRealPath()) : path;
    } catch (IOException | InvalidPathException e) {
      return path;
    }
  }

  private static int depth(String path) {
    return path.equals("/") ? 0 : (int) path.chars().filter(each -> each == '/').count();
  }

  /** Rules about trees, written outermost first, and at one depth in the order given. */
  private static final class Layers {
    private final Map<Integer, List<Runnable>> byDepth = new TreeMap<>();

    void add(String path, Runnable rule) {
      byDepth.computeIfAbsent(depth(path), any -> new ArrayList<>()).add(rule);
    }

    void write() {
      byDepth.values().forEach(rules -> rules.forEach(Runnable::run));
    }
  }
}
