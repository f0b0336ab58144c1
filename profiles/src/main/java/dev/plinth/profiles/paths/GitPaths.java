package dev.plinth.profiles.paths;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** What git takes a path in its configuration to mean. */
public final class GitPaths {
  private static final String OPTIONAL = ":(optional)";
  private static final String PREFIX = "%(prefix)/";

  private static final Path PASSWD = Path.of("/etc/passwd");
  private static final int HOME_FIELD = 5;

  private GitPaths() {}

  /**
   * The path, for each of the gits that may read it.
   *
   * @param base what a relative path starts from
   * @param prefixes the folders that those gits are installed in
   */
  public static List<Path> expand(
      String value, Path base, Path home, Supplier<List<Path>> prefixes) {
    String text = value.startsWith(OPTIONAL) ? value.substring(OPTIONAL.length()) : value;
    if (text.startsWith(PREFIX)) {
      Path rest = OsText.path(text.substring(PREFIX.length()));
      return prefixes.get().stream().map(prefix -> prefix.resolve(rest)).distinct().toList();
    }
    if (text.startsWith("~")) {
      int end = text.contains("/") ? text.indexOf('/') : text.length();
      text = (end == 1 ? OsText.of(home) : homeOf(text.substring(1, end))) + text.substring(end);
    }
    return List.of(base.resolve(OsText.path(text)));
  }

  /** Other users of a directory service are out of reach, and a guess could leave hooks open. */
  private static String homeOf(String user) {
    if (HostSystem.WINDOWS.isCurrent()) {
      return "~" + user;
    }
    String failure =
        "cannot look up ~" + user + " in git's configuration. Write the folder's full path there.";
    try {
      for (String line : OsText.decode(Files.readAllBytes(PASSWD)).lines().toList()) {
        String[] fields = line.split(":", -1);
        if (fields.length > HOME_FIELD && fields[0].equals(user)) {
          return fields[HOME_FIELD];
        }
      }
    } catch (IOException e) {
      throw new PlinthException(failure, e);
    }
    // The JVM has asked the system's user database about its own user.
    if (user.equals(System.getProperty("user.name"))) {
      return System.getProperty("user.home");
    }
    throw new PlinthException(failure);
  }
}
