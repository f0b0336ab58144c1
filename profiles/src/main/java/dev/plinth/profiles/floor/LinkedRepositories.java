package dev.plinth.profiles.floor;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.NameMatching;
import dev.plinth.profiles.paths.PathTable;
import dev.plinth.profiles.paths.TempFolders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commands can make any repository, with any hooks, in a cache or temp. So no link from a project
 * may lead to one, and none may be made where such a link leads.
 */
public final class LinkedRepositories {
  private static final int MAX_ENTRIES = 1_000_000;

  private final SparedLinks linked;
  private final Path home;
  private final NameMatching matching;
  private final WritableRoots roots;

  public LinkedRepositories(Path home, Path nest, NameMatching matching, WritableRoots roots) {
    linked = SparedLinks.in(nest, "repositories");
    this.home = home;
    this.matching = matching;
    this.roots = roots;
  }

  /** For a path in a cache or temp. Git also looks in each folder above the one that it is in. */
  @Nullable DenialReason refusalAt(String path, List<String> names, Act act) {
    if (linked.isEmpty() || names.isEmpty() || act == Act.REMOVE || act == Act.MOVE_AWAY) {
      return null;
    }
    int last = names.size() - 1;
    boolean makesRepository =
        FloorLists.VCS_NAMES.contains(names.get(last))
            || BareRepositories.wouldComplete(path, names.get(last), act, false, matching);
    return makesRepository && isOnLinkedRoute(names.subList(0, last))
        ? DenialReason.LINKED_REPOSITORY
        : null;
  }

  /** Refuses a symbolic link with this text, or takes it to have been made. */
  public @Nullable Denial judgeLink(String text, String path) {
    if (isSpared(OsText.path(path)) && !isOnLinkedRoute(names(path))) {
      return null;
    }
    return new Search(path).judge(search -> search.follow(OsText.path(path), OsText.path(text)));
  }

  /** Likewise for a rename or a hard link, with all that it brings along. */
  public @Nullable Denial judgeMove(String source, String path) {
    Path from = OsText.path(source);
    Path to = OsText.path(path);
    boolean spared = isSpared(to);
    if (spared && (linked.isEmpty() || !isOnLinkedRoute(names(path)))) {
      return null;
    }
    Presence moved = Presence.of(from);
    // A project's own links have been judged, so they matter only if some must be followed.
    if (moved.isOutOfSight()
        && (isSpared(from) || (!linked.isEmpty() && moved == Presence.CLOSED))) {
      return DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, path);
    }
    if (moved == Presence.LINK) {
      return new Search(path).judge(search -> search.follow(to, Files.readSymbolicLink(from)));
    }
    if (linked.isEmpty() || moved != Presence.FOLDER) {
      return null;
    }
    if (!linked.moving(source, path)) {
      return DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, path);
    }
    return spared ? new Search(path).judge(search -> search.walk(from, to)) : null;
  }

  private boolean isOnLinkedRoute(List<String> names) {
    return linked.covers(names, 0) || linked.leadsBelow(names);
  }

  /** Whether commands can make a repository there. */
  private boolean isSpared(Path place) {
    String path = OsText.of(place);
    WritableRoots.Root root = roots.rootOf(path);
    if (root != null) {
      return root.zone() == Zone.CACHE;
    }
    String temp = TempFolders.rootOf(path);
    if (temp == null || temp.equals(path)) {
      return temp != null;
    }
    // A folder of the host's that holds home or a root is no part of a session's temp.
    Path top = OsText.path(temp).resolve(place.getName(OsText.path(temp).getNameCount()));
    return !home.startsWith(top) && !roots.leadsToRoot(OsText.of(top));
  }

  private List<String> names(String path) {
    return PathTable.names(path, matching);
  }

  private interface Start {
    void run(Search search) throws IOException;
  }

  /** All that one new name leads to in caches and temp, through any number of links. */
  private final class Search {
    private final String path;
    private final Set<Path> reached = new LinkedHashSet<>();
    private final Deque<Path> pending = new ArrayDeque<>();
    private @Nullable Path found;
    private int seen;

    Search(String path) {
      this.path = path;
    }

    @Nullable Denial judge(Start start) {
      try {
        start.run(this);
        while (found == null && !pending.isEmpty()) {
          Path target = pending.remove();
          if (Files.isRegularFile(target)) {
            continue;
          }
          for (Path at = target.getParent(); at != null && isSpared(at); at = at.getParent()) {
            look(at);
          }
          walk(target, target);
        }
      } catch (IOException | UncheckedIOException | PlinthException e) {
        return DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, path);
      }
      if (found != null) {
        return DenialReason.LINKED_REPOSITORY.via(Denial.Kind.WRITE, path, "it leads to", found);
      }
      return reached.stream().allMatch(place -> linked.add(path, names(OsText.of(place))))
          ? null
          : DenialReason.UNSEARCHED.of(Denial.Kind.WRITE, path);
    }

    void follow(Path link, Path text) {
      LinkResolver.Route route =
          LinkResolver.route(link.resolveSibling(text), (step, next) -> targetOf(step));
      // A link on the way could be swapped for another, and a file for a folder.
      route.links().stream().filter(LinkedRepositories.this::isSpared).forEach(reached::add);
      if (isSpared(route.target()) && reached.add(route.target())) {
        pending.add(route.target());
      }
    }

    private @Nullable Path targetOf(Path step) {
      if (!isSpared(step)) {
        return LinkResolver.targetOf(step);
      }
      try {
        return inSight(step) == Presence.LINK ? Files.readSymbolicLink(step) : null;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** One look decides, since a command can close a folder between two. */
    private Presence inSight(Path place) throws IOException {
      Presence presence = Presence.of(place);
      if (presence.isOutOfSight()) {
        throw new IOException("cannot look at " + OsText.of(place));
      }
      return presence;
    }

    /** Searches a tree as if it lay at the place. */
    void walk(Path tree, Path place) throws IOException {
      if (inSight(tree) != Presence.FOLDER) {
        return;
      }
      List<Path> links = new ArrayList<>();
      try (Stream<Path> all = Files.walk(tree)) {
        for (var entries = all.iterator(); found == null && entries.hasNext(); ) {
          Path entry = entries.next();
          if (++seen > MAX_ENTRIES) {
            throw new IOException("it holds more than " + MAX_ENTRIES + " files");
          }
          Presence kind = inSight(entry);
          if (kind == Presence.LINK) {
            links.add(entry);
          } else if (kind == Presence.FOLDER) {
            look(entry);
          }
        }
      }
      for (Path link : links) {
        follow(place.resolve(tree.relativize(link)), Files.readSymbolicLink(link));
      }
    }

    /** An empty .git counts too, since a descriptor or another name could still fill it. */
    private void look(Path folder) {
      if (BareRepositories.mayBeRepository(folder)
          || FloorLists.VCS_NAMES.stream().map(folder::resolve).anyMatch(Presence::mayExist)) {
        found = folder;
      }
    }
  }
}
