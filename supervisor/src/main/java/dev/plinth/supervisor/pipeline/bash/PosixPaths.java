package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Resolves paths that need not exist, as another process than the supervisor would. */
public final class PosixPaths {
  private static final int MAX_LENGTH = 8192;

  private static final String SELF = "/proc/(self(/task/\\d+)?|thread-self)";
  private static final String PROCESS = "/proc/((self|\\d+)(/task/\\d+)?|thread-self)";
  private static final Pattern OWN_ROOT = Pattern.compile(SELF + "/root");
  private static final Pattern OWN_DIRECTORY = Pattern.compile(SELF + "/cwd");
  private static final Pattern ANY_ROOT = Pattern.compile(PROCESS + "/root");

  /** Links whose target only the process that follows them can know. */
  private static final Pattern UNKNOWABLE =
      Pattern.compile(
          PROCESS + "/(root|cwd|exe|(fd|map_files|ns)/[^/]+)|/dev/(fd/[^/]+|std(in|out|err))");

  private static final Pattern OF_A_PROCESS =
      Pattern.compile("(?s)" + PROCESS + "(/.*)?|/dev/(fd(/.*)?|std(in|out|err))|/proc/kcore");
  private static final Pattern PUBLIC =
      Pattern.compile(
          PROCESS + "/(status|statm?|comm|limits|cgroup|io|mounts|mountinfo|net(/[^/]+)*)");

  private PosixPaths() {}

  static @Nullable Path locate(String word, Path directory, boolean follow) {
    if (word.isEmpty() || word.length() > MAX_LENGTH) {
      return null;
    }
    try {
      return walk(directory.resolve(OsText.path(word)), follow || word.endsWith("/"), directory);
    } catch (InvalidPathException | PlinthException e) {
      return null;
    }
  }

  /**
   * Whether an uncontained reader of this path could get a process's variables, arguments, memory
   * or open files, or a file that cannot be told from the path.
   */
  public static boolean reachesIntoProcess(Path path) {
    try {
      Path end = walk(path, true, null);
      return end == null || (matches(OF_A_PROCESS, end) && !matches(PUBLIC, end));
    } catch (PlinthException e) {
      return true;
    }
  }

  /**
   * Stops at a link that cannot be followed from here. Null if the links loop.
   *
   * @param directory where a command runs; null for a reader outside containment
   */
  private static @Nullable Path walk(Path path, boolean follow, @Nullable Path directory) {
    LinkResolver.Route route =
        LinkResolver.route(
            path, (each, next) -> next == null && !follow ? null : targetOf(each, next, directory));
    return route.loops() ? null : route.target();
  }

  private static @Nullable Path targetOf(Path path, @Nullable Path next, @Nullable Path directory) {
    if (path.startsWith("/proc") || path.startsWith("/dev")) {
      if (matches(directory == null ? OWN_ROOT : ANY_ROOT, path)) {
        return path.getRoot();
      } else if (directory != null && matches(OWN_DIRECTORY, path)) {
        return directory;
      } else if (matches(UNKNOWABLE, path)) {
        return LinkResolver.UNKNOWN;
      } else if (isKeptByName(path, next)) {
        return null;
      } else if (OsText.of(path).equals("/proc/thread-self")) {
        return Path.of("self/task/0");
      }
    }
    return LinkResolver.targetOf(path);
  }

  /** Following these would lead to the supervisor's own process. */
  private static boolean isKeptByName(Path path, @Nullable Path next) {
    String text = OsText.of(path);
    return text.equals("/proc/self")
        || (text.equals("/dev/fd") && (next == null || !OsText.of(next).startsWith(".")));
  }

  private static boolean matches(Pattern pattern, Path path) {
    return pattern.matcher(OsText.of(path)).matches();
  }
}
