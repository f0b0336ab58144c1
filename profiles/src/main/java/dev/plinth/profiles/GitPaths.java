package dev.plinth.profiles;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** What git takes a path in its configuration to mean. */
public final class GitPaths {
  private static final String OPTIONAL = ":(optional)";
  private static final String PREFIX = "%(prefix)/";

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

  /** The shell asks the system's user database, as git does. It leaves an unknown name as it is. */
  private static String homeOf(String user) {
    if (File.separatorChar != '/') {
      return "~" + user;
    }
    String remedy = " in git's configuration. Write the folder's full path there.";
    if (!user.matches("\\w[\\w.@-]*")) {
      throw new PlinthException("cannot look up ~" + user + remedy);
    }
    ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", "printf %s ~" + user);
    shell.environment().clear();
    try (InputStream output =
        Forks.start(shell.redirectError(ProcessBuilder.Redirect.DISCARD)).getInputStream()) {
      String home = OsText.decode(output.readAllBytes());
      if (home.isEmpty()) {
        throw new IOException("no answer");
      }
      return home;
    } catch (IOException e) {
      throw new PlinthException("cannot look up ~" + user + " (" + e + ")" + remedy, e);
    }
  }
}
