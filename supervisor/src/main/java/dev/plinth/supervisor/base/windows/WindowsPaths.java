package dev.plinth.supervisor.base.windows;

import dev.plinth.bridge.windows.FileNames;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves paths one name at a time. Letting Windows follow a link could contact the host that the
 * link names.
 */
public final class WindowsPaths {
  /** As many links as Windows itself follows. */
  private static final int MAX_LINKS = 63;

  private static final String NT_PREFIX = "\\??\\";
  private static final Pattern VOLUME =
      Pattern.compile(
          "(?i)[\\\\/](?:[\\\\/][.?]|\\?\\?)[\\\\/](Volume\\{[0-9a-f-]{36}})(?:[\\\\/]|$)");

  private final Drives drives;

  public WindowsPaths(Drives drives) {
    this.drives = drives;
  }

  public static WindowsPaths ofThisMachine() {
    return new WindowsPaths(new Drives.Real());
  }

  /**
   * Where a spelling leads.
   *
   * @param location if local, with long names in their stored case and no link on the way
   */
  public record Resolved(WindowsLocation location, boolean exists) {}

  public Resolved resolve(String spelling, String directory) {

    try {
      return walk(parse(spelling, directory), 0);
    } catch (IOException e) {
      return new Resolved(new WindowsLocation.Unknown(spelling), false);
    }
  }

  /** As {@link #resolve}, but a link in the last place is the file that is meant. */
  public Resolved resolveKeepingLink(String spelling, String directory) {
    WindowsLocation named = parse(spelling, directory);
    String name = PathSyntax.nameOf(named.path());
    if (!(named instanceof WindowsLocation.Local) || name.isEmpty()) {
      return resolve(spelling, directory);
    }
    Resolved parent = resolve(named.path() + "\\..", directory);
    try {
      FileNames.Entry entry = parent.exists() ? drives.find(child(parent, name)) : null;
      return entry == null
          ? resolve(spelling, directory)
          : new Resolved(new WindowsLocation.Local(child(parent, entry.name())), true);
    } catch (IOException e) {
      return resolve(spelling, directory);
    }
  }

  private static String child(Resolved parent, String name) {
    return PathSyntax.parse(".\\" + name, parent.location().path()).path();
  }

  /** Every name of an existing local file. */
  public List<String> hardLinks(String resolved) throws IOException {
    return drives.hardLinks(resolved);
  }

  /** The names in a directory, or none if it is not a local one. */
  public List<String> list(String spelling, String directory) {
    Resolved resolved = resolve(spelling, directory);
    try {
      return resolved.exists() ? drives.list(resolved.location().path()) : List.of();
    } catch (IOException e) {
      return List.of();
    }
  }

  /** The UNC form of a path on a mapped network drive, and any other path as it is. */
  public String unmapped(String absolute) {
    String drive = PathSyntax.rootOf(absolute);
    String target = drive.length() == 2 ? drives.driveTarget(drive) : null;
    // Redirectors name a mapping \Device\NAME\;Z:LOGON\host\share.
    Matcher mapping = Pattern.compile("\\\\;[A-Za-z]:\\w*(\\\\.+)").matcher(String.valueOf(target));
    return mapping.find() ? '\\' + mapping.group(1) + absolute.substring(2) : absolute;
  }

  private WindowsLocation parse(String spelling, String directory) {
    Matcher volume = VOLUME.matcher(spelling);
    String mounted = volume.lookingAt() ? drives.mountPoint(volume.group(1)) : null;
    return PathSyntax.parse(
        mounted == null ? spelling : NT_PREFIX + mounted + spelling.substring(volume.end()),
        directory);
  }

  private Resolved walk(WindowsLocation location, int links) throws IOException {
    if (!(location instanceof WindowsLocation.Local)) {
      return new Resolved(location, false);
    }
    String path = location.path();
    String reached = path.substring(0, 2);
    String drive = drives.driveTarget(reached);
    if (drive != null && drive.startsWith(NT_PREFIX)) {
      return follow(path, drive, reached, path.substring(2), links);
    }
    for (int at = 2; at < path.length() - 1; ) {
      int end = (path + '\\').indexOf('\\', at + 1);
      FileNames.Entry entry = drive == null ? null : drives.find(reached + path.substring(at, end));
      if (entry == null) {
        return new Resolved(new WindowsLocation.Local(reached + path.substring(at)), false);
      }
      String named = reached + '\\' + entry.name();
      if (entry.link()) {
        return follow(
            named + path.substring(end),
            drives.readLink(named),
            reached + '\\',
            path.substring(end),
            links);
      }
      reached = named;
      at = end;
    }
    return new Resolved(
        new WindowsLocation.Local(reached.length() == 2 ? path : reached), drive != null);
  }

  private Resolved follow(
      String way, @Nullable String target, String parent, String rest, int links)
      throws IOException {

    if (target == null || links == MAX_LINKS) {
      return new Resolved(new WindowsLocation.Unknown(way), false);
    }
    return walk(parse(target + rest, parent), links + 1);
  }
}
