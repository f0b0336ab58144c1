package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.ToolSettings;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One walk of the writable folders, outside packages, for what a policy cannot see by name.
 * Seatbelt judges a rename by its two ends, and a hard link by its own name.
 */
final class FloorSurvey {
  private static final int MAX_ENTRIES = 2_000_000;

  static final FloorSurvey NONE = new FloorSurvey();

  /** The nested repositories and settings. The folders above them must stay in place. */
  final Map<String, Denial> nested = new TreeMap<>();

  /** The other names of protected files. */
  final Map<String, Denial> hardLinks = new TreeMap<>();

  /** The nested entries that these rules allow, which only the git gate's do. */
  final Set<String> allowed = new TreeSet<>();

  /** What must not change because undo cannot keep it, with all below. */
  final Set<String> readOnly = new TreeSet<>();

  private FloorSurvey() {}

  FloorSurvey withReadOnly(List<String> paths) {
    FloorSurvey wider = new FloorSurvey();
    wider.nested.putAll(nested);
    wider.hardLinks.putAll(hardLinks);
    wider.allowed.addAll(allowed);
    wider.readOnly.addAll(paths);
    return wider;
  }

  /** A failure's message completes "cannot ...". */
  static FloorSurvey of(FileRules rules) throws IOException {
    FloorSurvey survey = new FloorSurvey();
    for (String root : rules.layout().writable()) {
      if (!rules.exception().covers(root) && Files.isDirectory(OsText.path(root))) {
        Files.walkFileTree(OsText.path(root), survey.new Visitor(rules, OsText.path(root)));
      }
    }
    return survey;
  }

  /** Renames each nested entry that a folder has brought in since, so that no tool loads it. */
  void quarantineNew(FileRules rules, Set<String> madeByGate, Consumer<Denial> denials) {
    try {
      of(rules)
          .nested
          .forEach(
              (path, denial) -> {
                if (!nested.containsKey(path) && !madeByGate.contains(path)) {
                  boolean closed = denial.rule().equals(DenialReason.UNSEARCHED.rule());
                  denials.accept(closed ? denial : quarantine(path, denial));
                }
              });
    } catch (IOException e) {
      denials.accept(DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, OsText.of(rules.workspace())));
    }
  }

  private static Denial quarantine(String path, Denial broken) {
    String aside = path + ".quarantined-" + Instant.now().toEpochMilli();
    String outcome = "It was brought in, and has been renamed to " + aside + ". ";
    try {
      Path folder = Objects.requireNonNull(OsText.path(path).getParent());
      if (!folder.toRealPath().equals(folder)) {
        throw new IOException("its folder has moved");
      }
      Files.move(OsText.path(path), OsText.path(aside));
    } catch (IOException e) {
      outcome =
          "It was brought in and could NOT be renamed. Look at it before you use this folder. ";
    }
    return new Denial(
        Denial.Kind.WRITE, path, broken.rule(), broken.reason(), outcome + broken.remedy());
  }

  private final class Visitor extends SimpleFileVisitor<Path> {
    private final FileRules rules;
    private final Path root;
    private final List<String> floorNames;
    private final Set<String> skipped;
    private int seen;

    Visitor(FileRules rules, Path root) {
      this.rules = rules;
      this.root = root;
      floorNames = rules.layout().floorNames();
      skipped = new TreeSet<>(rules.layout().caches());
      skipped.addAll(rules.layout().hidden());
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
        throws IOException {
      boolean skip =
          !folder.equals(root)
              && (note(folder, Act.MAKE_DIRECTORY)
                  || skipped.contains(OsText.of(folder))
                  || ToolSettings.holdsPackages(
                      List.of(OsText.of(root.relativize(folder)).split("/", -1))));
      return skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      if (!note(file, attributes.isSymbolicLink() ? Act.REPLACE : Act.CREATE)
          && attributes.isRegularFile()) {
        try {
          Map<String, Object> found =
              Files.readAttributes(file, "unix:nlink,dev,ino", LinkOption.NOFOLLOW_LINKS);
          if (number(found, "nlink") > 1) {
            put(
                hardLinks,
                file,
                rules.judgeHardLinked(OsText.of(file), number(found, "dev"), number(found, "ino")));
          }
        } catch (IOException e) {
          return visitFileFailed(file, e);
        }
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
      if (!(cause instanceof NoSuchFileException) && !note(file, Act.MAKE_DIRECTORY)) {
        put(nested, file, DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, OsText.of(file)));
      }
      return FileVisitResult.CONTINUE;
    }

    /** Whether it is on the floor by its name. */
    private boolean note(Path file, Act act) throws IOException {
      if (++seen > MAX_ENTRIES) {
        throw new IOException(
            "search more than " + MAX_ENTRIES + " files for the floor: choose a smaller workspace");
      }
      Path folder = file.resolveSibling("");
      String name = OsText.of(file.getFileName());
      if (!name.equalsIgnoreCase("HEAD")
          && floorNames.stream().noneMatch(name::equalsIgnoreCase)
          && !ToolSettings.isEditorFolder(name)
          && !ToolSettings.isSettings(
              folder.getNameCount() == 0 ? "" : OsText.of(folder.getFileName()), name)) {
        return false;
      }
      Denial denial = rules.judgeWrite(OsText.of(file), act);
      if (denial == null) {
        allowed.add(OsText.of(file));
      } else if (!folder.equals(root)) {
        // No rename can bring an entry of the root itself, so a new one there is the person's.
        put(nested, file, denial);
      }
      return denial != null || rules.exception().covers(OsText.of(file));
    }
  }

  private static void put(Map<String, Denial> found, Path file, @Nullable Denial denial) {
    if (denial != null) {
      found.put(OsText.of(file), denial);
    }
  }

  private static long number(Map<String, Object> attributes, String name) {
    return ((Number) Objects.requireNonNull(attributes.get(name))).longValue();
  }
}
