package dev.plinth.supervisor.base.windows;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a path as Win32 does, without looking at any disk or host. */
public final class PathSyntax {
  private static final Pattern DEVICE =
      Pattern.compile(
          "(?i)(?:\\\\\\\\[.?]\\\\)?(NUL|CON|PRN|AUX|CONIN\\$|CONOUT\\$|(?:COM|LPT)[1-9¹²³])[:. ]*");
  private static final Pattern NAMESPACE = Pattern.compile("\\\\(?:\\\\[.?]|\\?\\?)\\\\");
  private static final Pattern DRIVE = Pattern.compile("[A-Za-z]:");
  private static final Pattern SHARE = Pattern.compile("\\\\\\\\([^\\\\]+)\\\\+([^\\\\]+)");
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost\\.?|127(\\.\\d+){3}|\\[?::1]?|0?--1\\.ipv6-literal\\.net");

  private PathSyntax() {}

  /**
   * Makes the spelling absolute, and removes dot segments, trailing dots and stream names.
   *
   * @param directory an absolute path in the form that this method returns
   */
  public static WindowsLocation parse(String spelling, String directory) {
    String path = spelling.replace('/', '\\');
    Matcher device = DEVICE.matcher(path);
    if (device.matches()) {
      return new WindowsLocation.Device(device.group(1).toUpperCase(Locale.ROOT));
    }
    Matcher namespace = NAMESPACE.matcher(path);
    if (namespace.lookingAt()) {
      return inNamespace(spelling, path.substring(namespace.end()));
    }
    if (isAbsolute(path)) {
      return normalise(spelling, path, false);
    }
    if (DRIVE.matcher(path).lookingAt()) {
      return directory.regionMatches(true, 0, path, 0, 2)
          ? normalise(spelling, directory + '\\' + path.substring(2), false)
          : new WindowsLocation.Unknown(spelling);
    }
    return normalise(
        spelling,
        path.startsWith("\\") ? rootOf(directory) + path : directory + '\\' + path,
        false);
  }

  /** Whether the spelling means the same in every directory. */
  public static boolean isAbsolute(String spelling) {
    return spelling.matches("(?s)([A-Za-z]:[\\\\/]|[\\\\/]{2}|\\\\\\?\\?\\\\).*");
  }

  /** Whether a resolved path is the folder or lies below it. */
  public static boolean isWithin(String path, String folder) {
    String prefix = folder.endsWith("\\") ? folder : folder + '\\';
    return (path + '\\').regionMatches(true, 0, prefix, 0, prefix.length());
  }

  /** The last segment. */
  public static String nameOf(String spelling) {
    return spelling.substring(Math.max(spelling.lastIndexOf('\\'), spelling.lastIndexOf('/')) + 1);
  }

  /** The drive or the share that an absolute path begins with, or nothing. */
  static String rootOf(String path) {
    Matcher root = (path.startsWith("\\") ? SHARE : DRIVE).matcher(path);
    return root.lookingAt() ? root.group() : "";
  }

  /** After {@code \\?\}, Windows takes names as they are; after {@code \\.\} it still tidies. */
  private static WindowsLocation inNamespace(String spelling, String rest) {
    boolean verbatim = spelling.startsWith("\\\\?\\") || spelling.startsWith("\\??\\");
    String path = rest.replaceFirst("(?i)^UNC\\\\", "\\\\\\\\");
    // Here .. can climb out of the drive, to any other device.
    if (!isAbsolute(path) || List.of(path.split("\\\\", -1)).contains("..")) {
      return new WindowsLocation.Unknown(spelling);
    }
    return normalise(spelling, path, verbatim);
  }

  private static WindowsLocation normalise(String spelling, String path, boolean verbatim) {
    String root = rootOf(path);
    if (root.isEmpty()) {
      return new WindowsLocation.Unknown(spelling);
    }
    String[] segments = path.substring(root.length()).split("\\\\", -1);
    Deque<String> names = new ArrayDeque<>();
    for (int i = 0; i < segments.length; i++) {
      if (segments[i].equals("..")) {
        names.pollLast();
      } else if (!segments[i].isEmpty() && !segments[i].equals(".")) {
        String name =
            withoutStream(verbatim ? segments[i] : trim(segments[i], i == segments.length - 1));
        if (name.isEmpty()
            || name.endsWith(".")
            || name.endsWith(" ")
            || name.chars().anyMatch(c -> c < ' ' || "<>\"|?*".indexOf(c) >= 0)) {
          return new WindowsLocation.Unknown(spelling);
        }
        names.add(name);
      }
    }
    return under(root, String.join("\\", names));
  }

  private static String trim(String name, boolean last) {
    int end = name.length();
    while (last && end > 0 && ". ".indexOf(name.charAt(end - 1)) >= 0) {
      end--;
    }
    return name.substring(0, !last && name.endsWith(".") ? end - 1 : end);
  }

  private static String withoutStream(String name) {
    return name.contains(":") ? name.substring(0, name.indexOf(':')) : name;
  }

  private static WindowsLocation under(String root, String rest) {
    Matcher share = SHARE.matcher(root);
    String drive = root;
    if (share.matches()) {
      // This machine's administrative shares are its drives under another name.
      if (!LOOPBACK.matcher(share.group(1)).matches() || !share.group(2).matches("[A-Za-z]\\$")) {
        return new WindowsLocation.Remote(
            "\\\\" + share.group(1) + '\\' + share.group(2) + (rest.isEmpty() ? "" : '\\' + rest));
      }
      drive = share.group(2).charAt(0) + ":";
    }
    return new WindowsLocation.Local(drive.toUpperCase(Locale.ROOT) + '\\' + rest);
  }
}
