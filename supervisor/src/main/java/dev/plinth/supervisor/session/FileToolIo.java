package dev.plinth.supervisor.session;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.OpenFileStat;
import dev.plinth.bridge.posix.PinnedDirectory;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/**
 * File access on behalf of a caller, at paths that are already resolved and judged. If a running
 * command has put a link on the way since, the access fails. Windows has no containment for a link
 * to defeat, so there it goes by name.
 */
final class FileToolIo {
  static final int MAX_BYTES = 64 << 20;
  private static final boolean POSIX = !HostSystem.WINDOWS.isCurrent();

  /** A file that was opened, and turned out to be another name for a protected one. */
  static final class Protected extends IOException {
    private static final long serialVersionUID = 1;
    final transient Denial denial;

    Protected(Denial denial) {
      this.denial = denial;
    }
  }

  private FileToolIo() {}

  static byte[] read(Path file, FileRules rules) throws IOException {
    if (!POSIX) {
      try (InputStream in = Files.newInputStream(file)) {
        return bounded(in);
      }
    }
    try (PinnedDirectory parent = parentOf(file);
        Descriptor opened = parent.openForReading(nameOf(file))) {
      FileStat seen = statOf(opened, file);
      if (!seen.isFile()) {
        throw new IOException("it is not a regular file");
      }
      if (seen.links() > 1) {
        Denial denial = rules.judgeHardLinked(OsText.of(file), seen.device(), seen.inode());
        if (denial != null && !denial.rule().startsWith("floor")) {
          throw new Protected(
              new Denial(
                  Denial.Kind.READ,
                  denial.resource(),
                  denial.rule(),
                  denial.reason(),
                  denial.remedy()));
        }
      }
      return bounded(opened.input());
    }
  }

  /** Writes a new file and renames it into place, so no link to the old one is written through. */
  static void replace(Path file, byte[] content, int umask) throws IOException {
    if (!POSIX) {
      AtomicFile.replace(file, draft -> Files.write(draft, content));
      return;
    }
    String draft = ".plinth-" + UUID.randomUUID();
    Map<String, Object> old =
        Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
            ? Files.readAttributes(file, "unix:mode,uid,gid", LinkOption.NOFOLLOW_LINKS)
            : Map.of("mode", 0666 & ~umask, "uid", -1, "gid", -1);
    try (PinnedDirectory parent = parentOf(file)) {
      parent.replace(
          nameOf(file),
          OsText.encode(draft),
          content,
          (int) number(old, "mode") & 0777,
          (int) number(old, "uid"),
          (int) number(old, "gid"));
    }
  }

  static boolean hasOtherNames(Path file) throws IOException {
    return POSIX && (int) Files.getAttribute(file, "unix:nlink", LinkOption.NOFOLLOW_LINKS) > 1;
  }

  static void makeDirectory(Path directory, int umask) throws IOException {
    if (!POSIX) {
      Files.createDirectory(directory);
      return;
    }
    try (PinnedDirectory parent = parentOf(directory)) {
      parent.makeDirectory(nameOf(directory), 0777 & ~umask);
    }
  }

  /** The directories that must be made before the file can be, outermost first. */
  static List<Path> missingParents(Path file) {
    Deque<Path> missing = new ArrayDeque<>();
    for (Path up = file.getParent(); up != null && Files.notExists(up); up = up.getParent()) {
      missing.push(up);
    }
    return List.copyOf(missing);
  }

  /** The open file's type, links and identity. */
  private static FileStat statOf(Descriptor opened, Path file) throws IOException {
    if (HostSystem.LINUX.isCurrent()) {
      Stat seen = Stat.of(opened.number());
      return new FileStat(seen.mode(), seen.device(), seen.inode(), seen.links(), 0, 0, 0);
    }
    FileStat named = FileStat.read(file);
    if (named == null || !OpenFileStat.of(opened).is(named.device(), named.inode())) {
      throw new IOException("it was replaced while it was being opened; try again");
    }
    return named;
  }

  private static byte[] bounded(InputStream in) throws IOException {
    byte[] content = in.readNBytes(MAX_BYTES + 1);
    if (content.length > MAX_BYTES) {
      throw new IOException("it is larger than 64 MiB; use a command for it");
    }
    return content;
  }

  private static long number(Map<String, Object> attributes, String name) {
    return ((Number) Objects.requireNonNull(attributes.get(name))).longValue();
  }

  private static PinnedDirectory parentOf(Path path) throws IOException {
    List<byte[]> names = new ArrayList<>();
    for (int i = 0; i < path.getNameCount() - 1; i++) {
      names.add(OsText.encode(OsText.of(path.getName(i))));
    }
    return PinnedDirectory.walk(names);
  }

  private static byte[] nameOf(Path path) throws IOException {
    if (path.getFileName() == null) {
      throw new IOException("it is a directory");
    }
    return OsText.encode(OsText.of(path.getFileName()));
  }
}
