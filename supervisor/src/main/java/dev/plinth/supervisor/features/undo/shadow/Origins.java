package dev.plinth.supervisor.features.undo.shadow;

import static dev.plinth.supervisor.workspace.authorship.PathTree.nameOf;
import static dev.plinth.supervisor.workspace.authorship.PathTree.parentOf;

import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out which old name each present one comes from. Filesystems reuse inode numbers at once, so
 * a file has moved only if its size and time came along, and a folder only if such a file did.
 */
final class Origins {
  private record Version(long device, long number) {
    static Version of(FileStat stat) {
      return new Version(stat.device(), stat.version());
    }
  }

  private final Map<String, ShadowEntry> before;
  private final Map<String, FileStat> after;
  private final Map<String, String> origins = new HashMap<>();
  private final Set<String> taken = new HashSet<>();

  /** {@code present} has the paths of {@code after}, a folder before what it holds. */
  Origins(Map<String, ShadowEntry> before, Map<String, FileStat> after, List<String> present) {
    this.before = before;
    this.after = after;
    if (before.isEmpty()) {
      return;
    }
    Map<Version, String> left = new HashMap<>();
    before.forEach(
        (path, old) -> {
          FileStat now = after.get(path);
          if (old.stat().hasContent() && now != null && isVersionOf(old, now)) {
            follow(path, path, old);
          } else if (old.stat().hasContent()) {
            left.put(Version.of(old.stat()), path);
          }
        });
    after.forEach(
        (path, now) -> {
          String origin = origins.containsKey(path) ? null : left.remove(Version.of(now));
          ShadowEntry old = origin == null ? null : before.get(origin);
          if (origin != null && old != null && isVersionOf(old, now)) {
            follow(origin, path, old);
          }
        });
    // What has taken the place of its like is an edit of it.
    for (String path : present) {
      String slot = slotOf(path);
      ShadowEntry old = slot == null ? null : before.get(slot);
      FileStat now = after.get(path);
      if (slot != null && old != null && now != null && now.hasTypeOf(old.stat().mode())) {
        pair(slot, path);
      }
    }
  }

  /** Null for what was made. */
  @Nullable String of(String path) {
    return origins.get(path);
  }

  boolean isGone(String oldPath) {
    return !taken.contains(oldPath);
  }

  /** What the path was called before its folders moved. Null if one of them is new. */
  @Nullable String slotOf(String path) {
    String folder = parentOf(path);
    String origin = after.containsKey(folder) ? origins.get(folder) : folder;
    return origin == null ? null : origin + "/" + nameOf(path);
  }

  /** Pairs a file, and the folders that have carried it. Within build output, nothing moves. */
  private void follow(String origin, String path, ShadowEntry file) {
    int deepest =
        file.content() instanceof ShadowEntry.Output output ? output.rootLength() : origin.length();
    String from = origin;
    String to = path;
    while (true) {
      if (from.length() <= deepest && !pair(from, to)) {
        return;
      }
      ShadowEntry old = before.get(parentOf(from));
      FileStat now = after.get(parentOf(to));
      if (!nameOf(from).equals(nameOf(to))
          || old == null
          || now == null
          || !isVersionOf(old, now)) {
        return;
      }
      from = parentOf(from);
      to = parentOf(to);
    }
  }

  private boolean pair(String origin, String path) {
    boolean free = !origins.containsKey(path) && taken.add(origin);
    if (free) {
      origins.put(path, origin);
    }
    return free;
  }

  private static boolean isVersionOf(ShadowEntry old, FileStat now) {
    return now.hasTypeOf(old.stat().mode()) && now.version() == old.stat().version();
  }
}
