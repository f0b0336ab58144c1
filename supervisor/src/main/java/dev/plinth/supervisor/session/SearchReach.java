package dev.plinth.supervisor.session;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.bash.PosixPaths;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the files that an uncontained search of a folder would read, and a command could not. */
public final class SearchReach {
  public static final String REMEDY =
      "Search with grep or rg in the shell, which leaves such files out, or name a narrower folder"
          + " or file pattern.";

  private static final int MAX_ENTRIES = 1_000_000;
  private static final int MAX_ASKED = 20;
  private static final String RULES = "permissions";

  /**
   * An agent's search.
   *
   * @param reads whether it may read a file, given relative to the folder
   * @param entersGit whether it may look in {@code .git}
   * @param followsLinks whether it reads the file that a link below the folder leads to
   */
  public record Search(
      Path folder, Predicate<Path> reads, boolean entersGit, boolean followsLinks) {}

  private final Session session;
  private final Search search;
  private final Path top;
  private final FileRules scope;
  private final List<Rule> denying;
  private final List<Rule> asking;
  private final List<Path> asked = new ArrayList<>();
  private @Nullable Path refused;
  private int entries;

  private SearchReach(Session session, Search search) {
    this.session = session;
    this.search = search;
    top = LinkResolver.resolve(search.folder());
    scope = session.scope();
    denying = readRules(Key.DENY);
    asking = readRules(Key.ASK);
  }

  /** One file in reach that is refused, or else all that need approval. */
  public static List<Path> restrictedFiles(Session session, Search search) {
    return new SearchReach(session, search).find();
  }

  private List<Path> find() {
    if (!Files.isDirectory(top)) {
      return List.of();
    }
    if (Path.of("/proc").startsWith(top) && Files.isDirectory(Path.of("/proc/self"))) {
      return List.of(Path.of("/proc/self/environ"));
    }
    try {
      for (Path start : starts()) {
        if (refused == null && !isInSkippedGit(start)) {
          Files.walkFileTree(start, new Visitor());
        }
      }
    } catch (IOException e) {
      throw new PlinthException(
          "cannot tell what a search of %s would read (%s), so it is blocked. %s"
              .formatted(OsText.of(top), e.getMessage(), REMEDY),
          e);
    }
    return refused == null ? asked : List.of(refused);
  }

  /** The whole tree is walked only if a file anywhere in it could be restricted. */
  private List<Path> starts() {
    FileLayout layout = scope.layout();
    boolean byName =
        !layout.hiddenNames().isEmpty()
            && (top.startsWith(scope.workspace()) || scope.workspace().startsWith(top));
    if (byName || search.followsLinks() || !denying.isEmpty() || !asking.isEmpty()) {
      return List.of(top);
    }
    List<String> hidden = new ArrayList<>(layout.hidden());
    hidden.addAll(layout.substitutes().keySet());
    return hidden.stream().map(OsText::path).filter(path -> path.startsWith(top)).toList();
  }

  private boolean isInSkippedGit(Path path) {
    if (!search.entersGit()) {
      for (Path name : top.relativize(path)) {
        if (OsText.of(name).equals(".git")) {
          return true;
        }
      }
    }
    return false;
  }

  private void judge(Path file) throws IOException {
    String path = OsText.of(file);
    if ((scope.judgeRead(path) != null && !hidesOnlyRules(file)) || matches(denying, path)) {
      refused = file;
    } else if (matches(asking, path)) {
      asked.add(file);
      if (asked.size() > MAX_ASKED) {
        throw new IOException("more than " + MAX_ASKED + " of its files need approval");
      }
    }
  }

  /**
   * Claude Code saves a rule for each command that the person approves for good, such as one that
   * sets a test's password. The model wrote that command, so only a real token there is withheld.
   */
  private boolean hidesOnlyRules(Path file) {
    String substitute = scope.layout().substitutes().get(OsText.of(file));
    if (substitute == null || !OsText.of(file).matches(".*/\\.claude/settings(\\.local)?\\.json")) {
      return false;
    }
    try {
      Json whole = Json.parse(FileToolIo.read(file, scope));
      Json rules = new Json().put(RULES, whole.fields().get(RULES));
      return !holdsToken(rules.toString())
          && withoutRules(whole).equals(withoutRules(Json.parse(OsText.encode(substitute))));
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** Without the name before it, a value is masked only for its own shape. */
  private static boolean holdsToken(String text) {
    return Pattern.compile("[=\\s\"'()]")
        .splitAsStream(text)
        .anyMatch(word -> !Secrets.mask(word).equals(word));
  }

  private static String withoutRules(Json settings) {
    Json rest = new Json();
    settings.fields().forEach((name, value) -> rest.put(name, name.equals(RULES) ? null : value));
    return rest.toString();
  }

  private boolean matches(List<Rule> rules, String path) {
    String workspace = OsText.of(session.workspace());
    String home = OsText.of(session.home());
    return rules.stream().anyMatch(rule -> rule.matchesPath(path, workspace, home, true));
  }

  private List<Rule> readRules(Key key) {
    return session.profile().texts(key).stream()
        .map(Rule::parse)
        .filter(rule -> rule.tool() == Tool.READ)
        .toList();
  }

  private final class Visitor extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
        throws IOException {
      count();
      return isInSkippedGit(folder) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      count();
      if (!attributes.isSymbolicLink()) {
        if (search.reads().test(top.relativize(file))) {
          judge(file);
        }
      } else if (search.followsLinks() && Files.exists(file)) {
        follow(file);
      }
      return refused == null ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
    }

    private void follow(Path link) throws IOException {
      if (!search.reads().test(top.relativize(link))) {
        return;
      }
      if (PosixPaths.reachesIntoProcess(link)) {
        refused = link;
      } else {
        judge(link.toRealPath());
      }
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
      // The agent runs as the same user, so it finds nothing there either.
      if (failure instanceof NoSuchFileException
          || failure instanceof AccessDeniedException
          || !Files.isDirectory(file.resolve("..").normalize())) {
        return FileVisitResult.CONTINUE;
      }
      throw failure;
    }

    private void count() throws IOException {
      if (++entries > MAX_ENTRIES) {
        throw new IOException("it has more than " + MAX_ENTRIES + " entries");
      }
    }
  }
}
