package dev.plinth.profiles.paths;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Objects;

/** Which spellings name the same file. */
public enum NameMatching {
  EXACT,
  /** As APFS, HFS+ and NTFS match between them: case, Unicode form and trailing dots aside. */
  FOLDED;

  /** The same string for every spelling of one name. */
  public String key(String name) {
    if (this == EXACT) {
      return name;
    }
    int end = name.length();
    while (end > 1 && (name.charAt(end - 1) == '.' || name.charAt(end - 1) == ' ')) {
      end--;
    }
    String trimmed = name.substring(0, end);
    for (int i = 0; i < end; i++) {
      if (name.charAt(i) >= 0x80) {
        // Upper case in between turns ß into ss and splits ligatures.
        String folded = lower(lower(trimmed).toUpperCase(Locale.ROOT));
        return Normalizer.normalize(folded, Normalizer.Form.NFD).replaceAll("\\p{Cf}", "");
      }
    }
    return lower(trimmed);
  }

  /** How the filesystem at a directory matches, found by looking up another spelling. */
  public static NameMatching at(Path directory) {
    boolean folds =
        HostSystem.MACOS.isCurrent()
            || HostSystem.WINDOWS.isCurrent()
            || hasTwin(directory)
            || hasTwin(directory.resolve(".git"))
            || hasTwin(directory.resolve("Windows"));
    return folds ? FOLDED : EXACT;
  }

  private static boolean hasTwin(Path path) {
    for (Path at = path; at.getFileName() != null; at = Objects.requireNonNull(at.getParent())) {
      String name = OsText.of(at.getFileName());
      String other = name.equals(lower(name)) ? name.toUpperCase(Locale.ROOT) : lower(name);
      if (!other.equals(name)) {
        Path twin = at.resolveSibling(OsText.path(other));
        // File identities are not stable on WSL's drives, so both names existing has to do.
        return Files.exists(at) && Files.exists(twin);
      }
    }
    return false;
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
