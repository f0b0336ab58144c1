package dev.plinth.profiles.paths;

import dev.plinth.profiles.OsText;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads paths as profiles and the built-in lists write them: absolute, relative to the workspace,
 * or starting with {@code ~} or a variable.
 */
public final class PathTemplates {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{?(\\w+)\\}?(?:[/\\\\]+(.*))?");

  /** Where each tool looks when its variable is not set. */
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("HOME", "~"),
          Map.entry("ZDOTDIR", "~"),
          Map.entry("XDG_CONFIG_HOME", "~/.config"),
          Map.entry("XDG_CACHE_HOME", "~/.cache"),
          Map.entry("XDG_DATA_HOME", "~/.local/share"),
          Map.entry("XDG_STATE_HOME", "~/.local/state"),
          Map.entry("CLAUDE_CONFIG_DIR", "~/.claude"),
          Map.entry("CODEX_HOME", "~/.codex"),
          Map.entry("CARGO_HOME", "~/.cargo"),
          Map.entry("RUSTUP_HOME", "~/.rustup"),
          Map.entry("GRADLE_USER_HOME", "~/.gradle"),
          Map.entry("MAVEN_USER_HOME", "~/.m2"),
          Map.entry("DOCKER_CONFIG", "~/.docker"),
          Map.entry("GOPATH", "~/go"));

  private final FilesystemSnapshot snapshot;
  private final Path home;
  private final UnaryOperator<String> variables;

  public PathTemplates(FilesystemSnapshot snapshot) {
    this(snapshot, snapshot.where().home(), snapshot::variable);
  }

  private PathTemplates(FilesystemSnapshot snapshot, Path home, UnaryOperator<String> variables) {
    this.snapshot = snapshot;
    this.home = home;
    this.variables = variables;
  }

  /** For a Windows user's folder as WSL shows it, where each tool is in its usual place. */
  public static PathTemplates inWindowsProfile(FilesystemSnapshot snapshot, Path profile) {
    Map<String, String> usual =
        Map.of("APPDATA", "~/AppData/Roaming", "LOCALAPPDATA", "~/AppData/Local");
    return new PathTemplates(snapshot, profile, name -> usual.getOrDefault(name, ""));
  }

  /** The words of a built-in list, which are separated by white space. A + stands for a space. */
  public static List<String> words(String list) {
    List<String> words = new ArrayList<>();
    for (StringTokenizer each = new StringTokenizer(list); each.hasMoreTokens(); ) {
      words.add(each.nextToken().replace('+', ' '));
    }
    return List.copyOf(words);
  }

  /** Whether a {@code hide} or {@code floor} entry is a bare name, which matches at any depth. */
  public static boolean isName(String text) {
    return !text.contains("/")
        && !text.contains("\\")
        && !text.startsWith("$")
        && !Set.of("~", ".", "..").contains(text);
  }

  /** The absolute path, or null if it starts with a variable that holds none. */
  public @Nullable Path find(String text) {
    List<Path> all = findEvery(text);
    return all.isEmpty() ? null : all.get(0);
  }

  /** The path that a variable moved it to, then its usual place, which other shells still use. */
  public List<Path> findEvery(String text) {
    try {
      if (text.equals("~") || text.startsWith("~/") || text.startsWith("~\\")) {
        return List.of(below(home, text.substring(Math.min(2, text.length()))));
      }
      Matcher variable = text.startsWith("$") ? VARIABLE.matcher(text) : null;
      if (variable == null || !variable.matches()) {
        return List.of(snapshot.where().workspace().resolve(OsText.path(text)));
      }
      String rest = Objects.requireNonNullElse(variable.group(2), "");
      List<Path> found = new ArrayList<>();
      for (String value : values(variable.group(1))) {
        if (value.startsWith("~") || OsText.path(value).isAbsolute()) {
          findEvery(value).forEach(base -> found.add(below(base, rest)));
        }
      }
      return found;
    } catch (InvalidPathException e) {
      // One profile serves every system, and this entry names nothing on this one.
      return List.of();
    }
  }

  /**
   * As {@link #findEvery}, where a last name with wildcards stands for the files that match now.
   */
  public List<Path> findMatches(String text) {
    int slash = text.lastIndexOf('/');
    String last = text.substring(slash + 1);
    if (!Glob.hasWildcard(last)) {
      return findEvery(text);
    }
    List<Path> found = new ArrayList<>();
    for (Path directory : findEvery(text.substring(0, slash + 1))) {
      found.addAll(
          snapshot.matchesIn(
              snapshot.resolve(directory).target(),
              path -> Glob.matchesName(last, OsText.of(path.getFileName()))));
    }
    return found;
  }

  private List<String> values(String variable) {
    String value = variables.apply(variable);
    List<String> values =
        new ArrayList<>(
            Set.of("PATH", "GOPATH", "KUBECONFIG", "HGRCPATH").contains(variable)
                ? List.of(value.split(File.pathSeparator, -1))
                : List.of(value));
    values.add(DEFAULTS.getOrDefault(variable, ""));
    return values;
  }

  private static Path below(Path base, String rest) {
    return rest.startsWith("/") ? below(base, rest.substring(1)) : base.resolve(OsText.path(rest));
  }
}
