package dev.plinth.profiles.paths;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Windows' drives as WSL shows them. There are none on other systems. */
public final class WindowsDrives {
  private static final Set<String> NOBODYS =
      Set.of("Public", "Default", "Default User", "All Users");
  private static final Pattern SHORT_NAME =
      Pattern.compile("[^.]{1,7}~\\d{1,6}(?:\\.[^.]{0,3})?[. ]*");

  private final List<Path> points;
  private final Predicate<Path> exists;

  public WindowsDrives(MountTable mounts) {
    this(mounts, path -> !Files.notExists(path, LinkOption.NOFOLLOW_LINKS));
  }

  WindowsDrives(MountTable mounts, Predicate<Path> exists) {
    points = mounts.sharedByHost();
    this.exists = exists;
  }

  /** The users' folders that can be listed, which Windows allows only for the person's own. */
  public List<Path> profiles(FilesystemSnapshot snapshot) {
    List<Path> found = new ArrayList<>();
    for (Path point : points) {
      found.addAll(
          snapshot.matchesIn(
              point.resolve("Users"),
              user ->
                  !NOBODYS.contains(OsText.of(user.getFileName()))
                      && Files.isDirectory(user.resolve("AppData/Roaming"))));
    }
    return found;
  }

  /** Whether the path reaches a file by a short name, as CLAUDE~1 reaches .claude. */
  public boolean hasShortName(String path) {
    if (points.isEmpty() || path.indexOf('~') < 0) {
      return false;
    }
    for (Path at = OsText.path(path); at.getParent() != null; at = at.getParent()) {
      Path folder = at.getParent();
      if (SHORT_NAME.matcher(OsText.of(at.getFileName())).matches()
          && points.stream().anyMatch(folder::startsWith)
          && exists.test(at)
          && !isListed(at, folder)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isListed(Path file, Path folder) {
    try {
      return !FilesystemSnapshot.list(folder, file::equals).isEmpty();
    } catch (PlinthException unlisted) {
      return false;
    }
  }
}
