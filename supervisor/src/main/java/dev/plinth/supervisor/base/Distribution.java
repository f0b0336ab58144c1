package dev.plinth.supervisor.base;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.nio.file.Path;

/** The unpacked product: {@code bin/plinth}, jars in {@code lib}, programs in {@code libexec}. */
public record Distribution(Path root) {
  /** The distribution that the launcher named. */
  public static Distribution current() {
    String root = System.getProperty("plinth.distribution");
    if (root == null) {
      throw new PlinthException(
          "the system property plinth.distribution is not set. Start Plinth through bin/plinth.");
    }
    return new Distribution(OsText.path(root));
  }

  /** One of the C programs, such as {@code keeper}. */
  public Path program(String name) {
    return root.resolve("libexec").resolve("plinth-" + name);
  }
}
