package dev.plinth.supervisor.base;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;

/** Replaces a file wholly or not at all, by renaming a draft over it. */
public final class AtomicFile {
  /** Writes a draft, which exists, is empty and is private to the user. */
  public interface Content {
    void writeTo(Path draft) throws IOException;
  }

  private AtomicFile() {}

  public static void replace(Path file, Content content) throws IOException {
    Path draft = Files.createTempFile(Objects.requireNonNull(file.getParent()), ".plinth-", null);
    try {
      content.writeTo(draft);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
