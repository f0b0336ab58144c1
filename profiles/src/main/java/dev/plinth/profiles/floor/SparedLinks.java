package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;

/**
 * The links that commands made from a project into a package, a cache or temp. What such a link
 * leads to is part of the project for as long as the link is there.
 */
final class SparedLinks {
  private static final int MAX_TARGETS = 200_000;

  /** A link is noted before it is made, so its absence means nothing at first. */
  private static final long GRACE_NANOS = Duration.ofSeconds(5).toNanos();

  private static final Map<Path, SparedLinks> SHARED = new ConcurrentHashMap<>();

  /** For the names of each target, its links and when they were noted. */
  private final NavigableMap<List<String>, ConcurrentMap<String, Long>> targets =
      new ConcurrentSkipListMap<>(SparedLinks::compare);

  private final LongSupplier nanoTime;

  private final LinkRecord record;

  SparedLinks(Path file, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    record = new LinkRecord(file);
    record.load().forEach(entry -> note(entry.link(), entry.target()));
  }

  /** The same for all sessions, since a link outlasts the one that made it. */
  static SparedLinks in(Path nest, String name) {
    return SHARED.computeIfAbsent(
        nest.resolve("links").resolve(name), file -> new SparedLinks(file, System::nanoTime));
  }

  boolean isEmpty() {
    return targets.isEmpty();
  }

  /** False if there are too many, or it cannot be recorded. */
  boolean add(String link, List<String> target) {
    if (targets.size() >= MAX_TARGETS) {
      targets.keySet().forEach(this::isLinked);
    }
    if (targets.size() >= MAX_TARGETS) {
      return false;
    }
    if (!renew(link, target)) {
      if (!record.append(new LinkRecord.Entry(link, target))) {
        return false;
      }
      note(link, target);
    }
    return true;
  }

  private synchronized boolean renew(String link, List<String> target) {
    Map<String, Long> links = targets.get(target);
    return links != null && links.replace(link, nanoTime.getAsLong()) != null;
  }

  private synchronized void note(String link, List<String> target) {
    targets
        .computeIfAbsent(target, any -> new ConcurrentHashMap<>())
        .put(link, nanoTime.getAsLong());
  }

  /** Follows the links in a folder that is about to be renamed. False as for {@link #add}. */
  boolean moving(String source, String path) {
    String inside = source + "/";
    List<LinkRecord.Entry> moved = new ArrayList<>();
    targets.forEach(
        (target, links) -> {
          for (String link : links.keySet()) {
            if (link.startsWith(inside)) {
              moved.add(new LinkRecord.Entry(path + link.substring(source.length()), target));
            }
          }
        });
    return moved.stream().allMatch(entry -> add(entry.link(), entry.target()));
  }

  /** Whether a link leads to the folder with these names, or to one above it and below a depth. */
  boolean covers(List<String> names, int depth) {
    for (int end = names.size(); end > depth && !targets.isEmpty(); end--) {
      if (isLinked(names.subList(0, end))) {
        return true;
      }
    }
    return false;
  }

  boolean leadsBelow(List<String> names) {
    for (List<String> each : targets.tailMap(names, false).keySet()) {
      if (each.size() < names.size() || !each.subList(0, names.size()).equals(names)) {
        break;
      }
      if (isLinked(each)) {
        return true;
      }
    }
    return false;
  }

  /** Puts all that lies below a folder right after it. */
  private static int compare(List<String> one, List<String> other) {
    for (int i = 0; i < Math.min(one.size(), other.size()); i++) {
      int order = one.get(i).compareTo(other.get(i));
      if (order != 0) {
        return order;
      }
    }
    return one.size() - other.size();
  }

  /** Holds no lock while it looks, since a link may lie on another workspace's stalled mount. */
  private boolean isLinked(List<String> target) {
    ConcurrentMap<String, Long> links = targets.get(target);
    if (links == null) {
      return false;
    }
    for (Map.Entry<String, Long> link : links.entrySet()) {
      if (nanoTime.getAsLong() - link.getValue() <= GRACE_NANOS
          || !Files.notExists(OsText.path(link.getKey()), LinkOption.NOFOLLOW_LINKS)) {
        return true;
      }
      // Not if it has been noted again meanwhile.
      links.remove(link.getKey(), link.getValue());
    }
    return keepsLink(target, links);
  }

  private synchronized boolean keepsLink(List<String> target, Map<String, Long> links) {
    if (links.isEmpty()) {
      targets.remove(target, links);
    }
    return targets.containsKey(target);
  }
}
