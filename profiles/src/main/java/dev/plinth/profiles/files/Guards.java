package dev.plinth.profiles.files;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns listed paths into everything that must be protected for their sake. */
final class Guards {
  final List<Guarded> floor = new ArrayList<>();
  final List<Guarded> hidden = new ArrayList<>();

  /** Paths that must not be renamed or replaced, and nor must their ancestors. */
  final List<Guarded> pins = new ArrayList<>();

  private final Survey survey;
  private final Set<Path> onFloor = new HashSet<>();

  Guards(Survey survey) {
    this.survey = survey;
  }

  /** Puts a path on the floor, with each link on the way and the targets of the links in it. */
  void protect(Path listed, Refusal refusal, boolean sparesWorkspace) {
    Path target = addToFloor(listed, refusal, sparesWorkspace);
    if (target == null || !survey.isDirectory(target)) {
      return;
    }
    List<Path> links = new ArrayList<>(survey.linksIn(target));
    for (String name : FloorLists.LINK_FOLDERS) {
      links.addAll(survey.linksIn(survey.resolve(target.resolve(name)).target()));
    }
    links.forEach(link -> addToFloor(link, refusal, sparesWorkspace));
  }

  void hide(Path listed, Refusal refusal) {
    Survey.Route route = pin(listed, refusal);
    Path target = route.target();
    if (isDevice(target)) {
      return;
    }
    hidden.add(new Guarded(target, refusal, target, false));
    if (refusal == Refusal.SECRET) {
      for (Path link : survey.linksIn(target)) {
        Path linked = pin(link, refusal).target();
        // Keys are often links to another disk; ssh's config is often a link into a repository.
        if (!link.endsWith("config") && !isDevice(linked) && !survey.isDirectory(linked)) {
          hidden.add(new Guarded(linked, refusal, target, false));
        }
      }
    }
  }

  /** Keeps a path leading where it leads now. */
  Survey.Route pin(Path listed, Refusal refusal) {
    Survey.Route route = survey.resolve(listed);
    if (!isDevice(route.target())) {
      pins.add(new Guarded(route.target(), refusal, listed, false));
    }
    route.detours().forEach(detour -> pins.add(new Guarded(detour, refusal, listed, false)));
    for (Path link : route.links()) {
      Guarded guarded = new Guarded(link, refusal, listed, false);
      pins.add(guarded);
      // The links to a workspace or a cache, such as /tmp on macOS, have only to stay in place.
      if (refusal != Refusal.PINNED_ROOT && onFloor.add(link)) {
        floor.add(guarded);
      }
    }
    return route;
  }

  /** Returns the target, or null if it was on the floor already. */
  @Nullable Path addToFloor(Path listed, Refusal refusal, boolean sparesWorkspace) {
    Path target = pin(listed, refusal).target();
    if (isDevice(target)) {
      return null;
    }
    boolean isNew = onFloor.add(target);
    if (isNew || !sparesWorkspace) {
      floor.add(new Guarded(target, refusal, listed, sparesWorkspace));
    }
    return isNew ? target : null;
  }

  /** People switch off a history or a hooks folder by pointing it at /dev/null. */
  private static boolean isDevice(Path path) {
    return (path.startsWith("/dev") && !path.startsWith("/dev/shm")) || path.startsWith("/proc");
  }
}
