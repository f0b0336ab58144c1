package dev.plinth.profiles.floor;

import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns listed paths into everything that must be protected for their sake. */
public final class ProtectedPaths {
  public final List<ProtectedPath> floor = new ArrayList<>();
  public final List<ProtectedPath> hidden = new ArrayList<>();

  /** Paths that must not be renamed or replaced, and nor must their ancestors. */
  public final List<ProtectedPath> pins = new ArrayList<>();

  /** The part of the floor from which git takes programs to run. */
  public final List<Path> hooksAndConfig = new ArrayList<>();

  private final FilesystemSnapshot snapshot;
  private final Set<Path> onFloor = new HashSet<>();

  public ProtectedPaths(FilesystemSnapshot snapshot) {
    this.snapshot = snapshot;
  }

  /** Puts a path on the floor, with each link on the way and the targets of the links in it. */
  void protect(Path listed, DenialReason refusal, boolean sparesWorkspace) {
    Path target = addToFloor(listed, refusal, sparesWorkspace);
    if (target == null || !snapshot.isDirectory(target)) {
      return;
    }
    List<Path> links = new ArrayList<>(snapshot.linksIn(target));
    for (String name : FloorLists.LINK_FOLDERS) {
      links.addAll(snapshot.linksIn(snapshot.resolve(target.resolve(name)).target()));
    }
    links.forEach(link -> addToFloor(link, refusal, sparesWorkspace));
  }

  public void hide(Path listed, DenialReason refusal) {
    LinkResolver.Route route = pin(listed, refusal);
    Path target = route.target();
    if (isDevice(target)) {
      return;
    }
    hidden.add(new ProtectedPath(target, refusal, target, false));
    if (refusal == DenialReason.SECRET) {
      for (Path link : snapshot.linksIn(target)) {
        Path linked = pin(link, refusal).target();
        // Keys are often links to another disk; ssh's config is often a link into a repository.
        if (!link.endsWith("config") && !isDevice(linked) && !snapshot.isDirectory(linked)) {
          hidden.add(new ProtectedPath(linked, refusal, target, false));
        }
      }
    }
  }

  /** Keeps a path leading where it leads now. */
  public LinkResolver.Route pin(Path listed, DenialReason refusal) {
    LinkResolver.Route route = snapshot.resolve(listed);
    if (!isDevice(route.target())) {
      pins.add(new ProtectedPath(route.target(), refusal, listed, false));
    }
    route.detours().forEach(detour -> pins.add(new ProtectedPath(detour, refusal, listed, false)));
    for (Path link : route.links()) {
      ProtectedPath guarded = new ProtectedPath(link, refusal, listed, false);
      pins.add(guarded);
      // The links to a workspace or a cache, such as /tmp on macOS, have only to stay in place.
      if (refusal != DenialReason.PINNED_ROOT && onFloor.add(link)) {
        floor.add(guarded);
      }
    }
    return route;
  }

  /** Returns the target, or null if it was on the floor already. */
  @Nullable Path addToFloor(Path listed, DenialReason refusal, boolean sparesWorkspace) {
    Path target = pin(listed, refusal).target();
    if (isDevice(target)) {
      return null;
    }
    boolean isNew = onFloor.add(target);
    if (isNew || !sparesWorkspace) {
      floor.add(new ProtectedPath(target, refusal, listed, sparesWorkspace));
    }
    return isNew ? target : null;
  }

  /** People switch off a history or a hooks folder by pointing it at /dev/null. */
  private static boolean isDevice(Path path) {
    return (path.startsWith("/dev") && !path.startsWith("/dev/shm")) || path.startsWith("/proc");
  }
}
