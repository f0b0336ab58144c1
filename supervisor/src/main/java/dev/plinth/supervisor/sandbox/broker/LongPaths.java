package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Names pinned files, also past PATH_MAX, where the kernel no longer tells. */
public final class LongPaths {
  private static final int MAX_LEVELS = 1024;
  private static final int REMEMBERED_FILES = 64;
  private static final byte[] UP = {'.', '.'};

  /** A file has no way up, so the broker remembers where it opened the last few. */
  private final Map<Stat.Identity, String> files = new LinkedHashMap<>();

  synchronized void opened(Descriptor file, String path) throws ErrnoException {
    // A char stands for at most three bytes.
    if (path.length() * 3 >= Fcntl.PATH_MAX) {
      files.put(Stat.of(file.number()).identity(), path);
      if (files.size() > REMEMBERED_FILES) {
        files.remove(files.keySet().iterator().next());
      }
    }
  }

  public String nameOf(Descriptor pinned) throws IOException {
    return nameOf(pinned, 0);
  }

  private String nameOf(Descriptor pinned, int level) throws IOException {
    try {
      return OsText.decode(Proc.nameOf(pinned));
    } catch (ErrnoException e) {
      if (e.errno() != Errno.ENAMETOOLONG || level == MAX_LEVELS) {
        throw e;
      }
    }
    Stat stat = Stat.of(pinned.number());
    if (!stat.isDirectory()) {
      return remembered(stat);
    }
    try (Descriptor parent = FileCalls.pin(pinned.number(), UP, 0)) {
      return nameOf(parent, level + 1) + "/" + entryOf(parent, stat);
    }
  }

  private synchronized String remembered(Stat file) throws ErrnoException {
    String path = files.get(file.identity());
    if (path == null) {
      throw new ErrnoException("path", Errno.ENAMETOOLONG);
    }
    return path;
  }

  private static String entryOf(Descriptor parent, Stat child) throws IOException {
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(OsText.path(OsText.decode(Proc.pathTo(parent))))) {
      for (Path entry : entries) {
        String name = OsText.of(entry.getFileName());
        Stat stat = Stat.at(parent.number(), OsText.encode(name));
        if (stat != null && stat.identity().equals(child.identity())) {
          return name;
        }
      }
    }
    throw new ErrnoException("path", Errno.ENOENT);
  }
}
