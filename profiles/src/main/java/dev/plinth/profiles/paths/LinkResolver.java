package dev.plinth.profiles.paths;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Follows the symbolic links in a path that need not exist. */
public final class LinkResolver {
  /** The target of a link that cannot be followed from here. The route ends at that link. */
  public static final Path UNKNOWN = Path.of("");

  private static final int MAX_LINKS = 40;

  /** A view of the filesystem's links. */
  public interface View {
    /**
     * What the link at this path holds, or null if it is no link.
     *
     * @param following the name that comes next, if any
     */
    @Nullable Path targetOf(Path path, @Nullable Path following);
  }

  /**
   * Where a path leads.
   *
   * @param links each symbolic link that was followed
   * @param detours directories that were entered and left again by {@code ..}
   * @param loops whether there were more links than the kernel follows, so that it leads nowhere
   */
  public record Route(Path target, List<Path> links, List<Path> detours, boolean loops) {}

  private LinkResolver() {}

  public static Route route(Path path, View view) {
    List<Path> links = new ArrayList<>();
    List<Path> detours = new ArrayList<>();
    boolean loops = false;
    Deque<Path> rest = new ArrayDeque<>();
    path.forEach(rest::add);
    Path at = Objects.requireNonNull(path.toAbsolutePath().getRoot());
    while (!rest.isEmpty()) {
      Path name = rest.remove();
      if (name.toString().equals("..")) {
        detours.add(at);
        at = Objects.requireNonNullElse(at.getParent(), at);
      } else if (!name.toString().equals(".")) {
        Path next = at.resolve(name);
        Path target = view.targetOf(next, rest.peek());
        if (UNKNOWN.equals(target)) {
          return new Route(next, links, detours, loops);
        }
        loops |= target != null && links.size() == MAX_LINKS;
        if (target == null || loops) {
          at = next;
        } else {
          links.add(next);
          for (int i = target.getNameCount() - 1; i >= 0; i--) {
            rest.push(target.getName(i));
          }
          at = target.getRoot() == null ? at : at.resolve(target.getRoot());
        }
      }
    }
    return new Route(at, links, detours, loops);
  }

  /** The route through the filesystem as it is now. */
  public static Route route(Path path) {
    return route(path, (each, following) -> targetOf(each));
  }

  /**
   * The path with every link followed, and what exists of it spelt as the filesystem has it.
   *
   * @throws PlinthException if its links loop or cannot be read
   */
  public static Path resolve(Path path) {
    Route route = route(path);
    try {
      if (route.loops()) {
        throw new IOException("too many links");
      }
      return asStored(route.target());
    } catch (IOException e) {
      throw failed(path, e);
    }
  }

  /** What the link at this path holds now, or null if it is no link. */
  public static @Nullable Path targetOf(Path path) {
    try {
      return Files.isSymbolicLink(path) ? Files.readSymbolicLink(path) : null;
    } catch (IOException e) {
      throw failed(path, e);
    }
  }

  private static Path asStored(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent == null || Files.exists(path)) {
      return path.toRealPath();
    }
    return asStored(parent).resolve(path.getFileName());
  }

  private static PlinthException failed(Path path, IOException cause) {
    return new PlinthException(
        "cannot resolve " + OsText.of(path) + ": " + cause.getMessage() + ".", cause);
  }
}
