package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.ToolSettings;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.features.git.context.GitCall;
import dev.plinth.supervisor.features.git.plan.TrackedSettings;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.TrackedFolders;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Git may write and remove settings in a working tree that Plinth made. So no folder may carry the
 * person's settings into such a tree, and no folder or link may bring settings to where the project
 * has a folder.
 */
public final class SettingsMoves implements ChangeWatcher {
  /** Past this, it is quicker to ask git first whether the folder matters. */
  private static final int MAX_QUICK_ENTRIES = 2000;

  private static final int MAX_ENTRIES = 1_000_000;
  private static final int MAX_LINK_DEPTH = 8;
  private static final int MAX_DEPARTED = 10_000;

  /** Settings that were moved away with their folder, and may come back to the same place. */
  private static final Set<String> DEPARTED = ConcurrentHashMap.newKeySet();

  private final GitCall call;
  private final Decoys decoys;

  public SettingsMoves(GitCall call, Decoys decoys) {
    this.call = call;
    this.decoys = decoys;
  }

  @Override
  public Review review(FileChange change) {
    String source = change.source();
    boolean exchange = change.kind() == FileChange.Kind.EXCHANGE;
    if (source == null) {
      return Review.PROCEED;
    }
    Path from = OsText.path(source);
    Path to = OsText.path(change.path());
    String reason = refusal(from, to);
    if (reason == null && exchange) {
      reason = refusal(to, from);
    }
    return reason == null ? Review.PROCEED : new Review.Refuse(denial(change.path(), reason));
  }

  @Override
  public @Nullable Denial refuseLink(String path, String text) {
    Path place = OsText.path(path);
    String reason = linkRefusal(place, place.resolveSibling(OsText.path(text)), 0);
    return reason == null ? null : denial(path, reason);
  }

  private static Denial denial(String path, String reason) {
    String remedy = "Move the other files one by one, or ask the person to move the folder.";
    return new Denial(Denial.Kind.WRITE, path, "floor.nest", reason, remedy);
  }

  @Override
  public void after(FileChange change) {
    if (change.source() != null) {
      decoys.forgetTreesIn(OsText.path(change.path()));
    }
  }

  private @Nullable String refusal(Path from, Path to) {
    if (Files.isSymbolicLink(from)) {
      return movedLinkRefusal(from, to);
    }
    if (!Files.isDirectory(from, LinkOption.NOFOLLOW_LINKS) || holdsPackages(to)) {
      return null;
    }
    List<Path> carried = guardedIn(from, MAX_QUICK_ENTRIES);
    if (carried != null && carried.isEmpty()) {
      return null;
    }
    Path tree = ownTreeAround(to);
    boolean enters = tree != null && !from.startsWith(tree);
    boolean replaces = !enters && TrackedSettings.isProjectsPlace(to);
    if (carried == null && (enters || replaces || TrackedSettings.isProjectsPlace(from))) {
      carried = guardedIn(from, MAX_ENTRIES);
    }
    if (carried == null) {
      return enters || replaces ? "the folder could not be searched for agents' settings" : null;
    }
    for (Path file : carried) {
      Path place = to.resolve(from.relativize(file));
      if (enters && isGuarded(file)) {
        return "it would take " + OsText.of(file) + " into a repository that commands control";
      }
      if (replaces && isForeign(file, place)) {
        return inProjectsPlace(file);
      }
      String reason = replaces && Files.isSymbolicLink(file) ? movedLinkRefusal(file, place) : null;
      if (reason != null) {
        return reason;
      }
    }
    // Only what leaves the project may return. A clone's settings must not earn that by moving.
    if (DEPARTED.size() < MAX_DEPARTED
        && ownTreeAround(from.resolve("file")) == null
        && TrackedSettings.isProjectsPlace(from)) {
      carried.forEach(file -> DEPARTED.add(stamp(file, file)));
    }
    return null;
  }

  private @Nullable String movedLinkRefusal(Path link, Path place) {
    try {
      return linkRefusal(place, place.resolveSibling(Files.readSymbolicLink(link)), 0);
    } catch (IOException e) {
      return "the link could not be read";
    }
  }

  /** A link in a folder's place is judged as if what it leads to were moved there. */
  private @Nullable String linkRefusal(Path place, Path leadsTo, int depth) {
    if (holdsPackages(place) || !TrackedSettings.isProjectsPlace(place)) {
      return null;
    }
    LinkResolver.Route route = LinkResolver.route(leadsTo);
    Path target = route.target();
    if (route.links().stream().anyMatch(link -> isUnwatched(link, place))
        || isUnwatched(target, place)) {
      return "in the place of a project's folder, it would lead to where commands can put settings";
    }
    TrackedFolders.expectLink(place);
    if (!Files.isDirectory(target) || !isWritable(target)) {
      return null;
    }
    List<Path> shown = depth < MAX_LINK_DEPTH ? guardedIn(target, MAX_ENTRIES) : null;
    if (shown == null) {
      return "what it leads to could not be searched for agents' settings";
    }
    for (Path file : shown) {
      Path at = place.resolve(target.relativize(file));
      if (isForeign(file, at)) {
        return inProjectsPlace(file);
      }
      String reason = Files.isSymbolicLink(file) ? linkRefusal(at, file, depth + 1) : null;
      if (reason != null) {
        return reason;
      }
    }
    return null;
  }

  /** Whether settings could arrive there without being taken for those of the link's project. */
  private boolean isUnwatched(Path step, Path link) {
    Repository project = Repository.enclosing(link.resolveSibling(""));
    return isWritable(step)
        && (project == null || holdsPackages(step) || !step.startsWith(project.root()));
  }

  private boolean isWritable(Path path) {
    String name = OsText.of(path);
    return call.admitted().files().zoneOf(name) != Zone.OUTSIDE || TempFolders.contain(name);
  }

  private static boolean isForeign(Path file, Path place) {
    return isSetting(file) && !DEPARTED.contains(stamp(place, file));
  }

  private static String inProjectsPlace(Path file) {
    return "it would put " + OsText.of(file) + " where the project has a folder of its own";
  }

  private boolean isGuarded(Path entry) {
    return isSetting(entry) || call.admitted().files().isRootInstructionFile(OsText.of(entry));
  }

  private @Nullable Path ownTreeAround(Path path) {
    for (Path tree = path.getParent();
        tree != null && TrackedSettings.holdsNoAgent(call.admitted(), tree);
        tree = tree.getParent()) {
      if (decoys.wasRemoved(tree) || TrackedSettings.wasMade(tree)) {
        return tree;
      }
    }
    return null;
  }

  private boolean holdsPackages(Path folder) {
    Path workspace = call.admitted().workspace();
    List<String> names = new ArrayList<>();
    if (folder.startsWith(workspace)) {
      workspace.relativize(folder).forEach(name -> names.add(OsText.of(name)));
    }
    return ToolSettings.holdsPackages(names);
  }

  /**
   * The settings, instruction files and links below a folder. Null if it cannot all be searched.
   */
  private @Nullable List<Path> guardedIn(Path folder, int maxEntries) {
    List<Path> found = new ArrayList<>();
    ArrayDeque<Path> pending = new ArrayDeque<>(List.of(folder));
    int seen = 0;
    while (!pending.isEmpty()) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(pending.removeFirst())) {
        for (Path entry : entries) {
          if (++seen > maxEntries) {
            return null;
          }
          if (isGuarded(entry) || Files.isSymbolicLink(entry)) {
            found.add(entry);
          } else if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
              && !entry.endsWith(".git")
              && !holdsPackages(entry)) {
            pending.add(entry);
          }
        }
      } catch (IOException | DirectoryIteratorException e) {
        return null;
      }
    }
    return found;
  }

  private static boolean isSetting(Path entry) {
    return ToolSettings.isSettings(
        OsText.of(entry.resolveSibling("").getFileName()), OsText.of(entry.getFileName()));
  }

  private static String stamp(Path place, Path file) {
    try {
      BasicFileAttributes now =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return now.fileKey() + " " + now.lastModifiedTime() + " " + OsText.of(place);
    } catch (IOException e) {
      return UUID.randomUUID().toString();
    }
  }
}
