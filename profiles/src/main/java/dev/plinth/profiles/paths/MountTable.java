package dev.plinth.profiles.paths;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The other paths at which Linux's mounts show a file or folder. */
public final class MountTable {
  private static final Path SOURCE = Path.of("/proc/self/mountinfo");
  private static final boolean LINUX = HostSystem.LINUX.isCurrent();
  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

  /** {@code root} is the part of the device's tree that is shown at {@code point}. */
  private record Mount(String device, Path root, Path point) {}

  /** WSL mounts Windows' drives with one of these. */
  private static final Pattern SHARED = Pattern.compile(" - (?:9p|drvfs|virtiofs) ");

  private final List<Path> shared = new ArrayList<>();
  private final Map<Path, Mount> byPoint = new HashMap<>();
  private final Map<String, List<Mount>> byDevice = new HashMap<>();

  public MountTable(String mountinfo) {
    for (String line : mountinfo.split("\n", -1)) {
      String[] fields = line.split(" ", -1);
      // A namespace's file has a root that is no path.
      if (fields.length > 4 && fields[3].startsWith("/")) {
        Mount mount = new Mount(fields[2], path(fields[3]), path(fields[4]));
        byPoint.put(mount.point(), mount);
        if (SHARED.matcher(line).find()) {
          shared.add(mount.point());
        }
      }
    }
    for (Mount mount : byPoint.values()) {
      byDevice.computeIfAbsent(mount.device(), any -> new ArrayList<>()).add(mount);
    }
  }

  /** The kernel's table as text; empty on other systems. */
  static String read() {
    try {
      return LINUX ? OsText.decode(Files.readAllBytes(SOURCE)) : "";
    } catch (IOException e) {
      throw new PlinthException(
          "cannot read " + SOURCE + " to find second mounts of protected folders. Mount /proc.", e);
    }
  }

  /** Where a folder of the machine that hosts this one is mounted. */
  public List<Path> sharedByHost() {
    return shared;
  }

  /** Where else a resolved path, or a part of the tree below it, can be reached. */
  public Set<Path> aliases(Path path) {
    Set<Path> found = new LinkedHashSet<>();
    Mount holder = holderOf(path);
    if (holder != null) {
      collect(holder, holder.root().resolve(holder.point().relativize(path)), found);
    }
    for (Mount inner : byPoint.values()) {
      if (inner.point().startsWith(path)) {
        collect(inner, inner.root(), found);
      }
    }
    found.removeIf(alias -> alias.startsWith(path));
    return found;
  }

  private void collect(Mount mount, Path onDevice, Set<Path> found) {
    for (Mount other : byDevice.getOrDefault(mount.device(), List.of())) {
      if (onDevice.startsWith(other.root())) {
        Path alias = other.point().resolve(other.root().relativize(onDevice));
        // A further mount may cover it there.
        if (other.equals(holderOf(alias))) {
          found.add(alias);
        }
      } else if (other.root().startsWith(onDevice)) {
        found.add(other.point());
      }
    }
  }

  private @Nullable Mount holderOf(Path path) {
    for (Path at = path; at != null; at = at.getParent()) {
      Mount mount = byPoint.get(at);
      if (mount != null) {
        return mount;
      }
    }
    return null;
  }

  private static Path path(String field) {
    return OsText.path(
        ESCAPE
            .matcher(field)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 8)))));
  }
}
