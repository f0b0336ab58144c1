package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Resolves paths that need not exist, as another process than the supervisor would. */
public final class PosixPaths {
  private static final int MAX_LINKS = 40;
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
    } catch (InvalidPathException | IOException e) {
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
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * Stops at a link that cannot be followed from here.
   *
   * @param directory where a command runs; null for a reader outside containment
   */
  private static @Nullable Path walk(Path path, boolean follow, @Nullable Path directory)
      throws IOException {
    Deque<Path> names = new ArrayDeque<>();
    path.forEach(names::add);
    Path root = Objects.requireNonNull(path.getRoot());
    Path at = root;
    for (int links = 0; !names.isEmpty(); ) {
      Path next = at.resolve(names.remove()).normalize();
      boolean special = next.startsWith("/proc") || next.startsWith("/dev");
      Path target;
      if (names.isEmpty() && !follow) {
        return next;
      } else if (special && matches(directory == null ? OWN_ROOT : ANY_ROOT, next)) {
        target = root;
      } else if (special && directory != null && matches(OWN_DIRECTORY, next)) {
        target = directory;
      } else if (special && matches(UNKNOWABLE, next)) {
        return next;
      } else if (special && isKeptByName(next, names.peek())) {
        target = null;
      } else if (special && OsText.of(next).equals("/proc/thread-self")) {
        target = Path.of("self/task/0");
      } else {
        target = Files.isSymbolicLink(next) ? Files.readSymbolicLink(next) : null;
      }
      if (target == null) {
        at = next;
      } else if (++links > MAX_LINKS) {
        return null;
      } else {
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          names.addFirst(target.getName(i));
        }
        at = target.isAbsolute() ? root : at;
      }
    }
    return at;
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
