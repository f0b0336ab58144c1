package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * The unstaged edits that a hook takes out of the working tree while it checks what is staged, as
 * the pre-commit framework does. Any that the hook does not bring back are restored when it ends.
 */
public final class SetAsideEdits {
  private static final int MAX_BYTES = 64 << 20;

  private final Map<Path, byte[]> edited = new HashMap<>();

  /** What git put in the place of each edit. */
  private final Map<Path, byte[]> cleared = new HashMap<>();

  private long bytes;

  /** Returns false if the files cannot all be kept. */
  public synchronized boolean keep(Collection<Path> files) {
    try {
      for (Path file : files) {
        if (!edited.containsKey(file) && Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
          byte[] content = read(file);
          bytes += content.length;
          if (bytes > MAX_BYTES) {
            return false;
          }
          edited.put(file, content);
        }
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Git has overwritten the files. */
  public synchronized void noteCleared() throws IOException {
    for (Path file : edited.keySet()) {
      if (!cleared.containsKey(file) && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        cleared.put(file, read(file));
      }
    }
  }

  public synchronized boolean holds(String path) {
    return edited.containsKey(OsText.path(path));
  }

  public synchronized boolean isEmpty() {
    return edited.isEmpty();
  }

  /** The function keeps a folder from being swapped for a link, until its result is run. */
  public synchronized void restore(Function<Path, Runnable> pin) throws IOException {
    for (Map.Entry<Path, byte[]> entry : cleared.entrySet()) {
      Path file = entry.getKey();
      Runnable release = pin.apply(file);
      try {
        if (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)
            || (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                && Arrays.equals(read(file), entry.getValue()))) {
          Files.createDirectories(file.resolveSibling(""));
          Files.write(
              file,
              Objects.requireNonNull(edited.get(file)),
              StandardOpenOption.CREATE,
              StandardOpenOption.TRUNCATE_EXISTING,
              LinkOption.NOFOLLOW_LINKS);
        }
      } finally {
        release.run();
      }
    }
  }

  private static byte[] read(Path file) throws IOException {
    if (!Files.isRegularFile(file) || !LinkResolver.resolve(file).equals(file)) {
      throw new IOException(file + " is not a plain file");
    }
    try (InputStream content = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      return content.readNBytes(MAX_BYTES + 1);
    }
  }
}
