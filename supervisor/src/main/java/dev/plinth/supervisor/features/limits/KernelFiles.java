package dev.plinth.supervisor.features.limits;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the small text files of /proc and cgroups, which vanish with what they describe. */
final class KernelFiles {
  private KernelFiles() {}

  /** Empty if the file is gone or closed. */
  static String text(Path file) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }

  /** The sum of the numbers on the lines that start with one of these words. */
  static long sum(String text, String... keys) {
    long total = 0;
    for (String key : keys) {
      int at = ("\n" + text).indexOf("\n" + key);
      if (at >= 0) {
        total += leadingNumber(text.substring(at + key.length()));
      }
    }
    return total;
  }

  static long leadingNumber(String text) {
    String rest = text.stripLeading();
    int end = 0;
    while (end < rest.length() && Character.isDigit(rest.charAt(end))) {
      end++;
    }
    return end == 0 ? 0 : Long.parseLong(rest, 0, end, 10);
  }
}
