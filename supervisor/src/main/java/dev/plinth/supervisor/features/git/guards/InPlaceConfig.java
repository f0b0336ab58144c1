package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a config file that holds a token hidden while git rewrites it. Commands see a cover over
 * that very file, which renaming another over it would take away. So the new text is written into
 * the old file, and git renames a hard link to that, which changes nothing.
 */
public record InPlaceConfig(FileRules commands) implements ChangeWatcher {
  @Override
  public void before(FileChange change) {
    Path draft = draftOf(change);
    if (draft != null) {
      try {
        Path config = OsText.path(change.path());
        byte[] text = Files.readAllBytes(draft);
        try (FileChannel file = FileChannel.open(config, StandardOpenOption.WRITE)) {
          overwrite(file, text);
        }
        Files.delete(draft);
        Files.createLink(draft, config);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void after(FileChange change) {
    Path draft = draftOf(change);
    if (draft != null) {
      try {
        Files.delete(draft);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /**
   * Blank lines make both texts equally long, so that one write that needs no new space turns the
   * old into the new, and the file is a whole config before and after each step.
   */
  private static void overwrite(FileChannel file, byte[] text) throws IOException {
    int old = Math.toIntExact(file.size());
    byte[] padded = new byte[Math.max(old, text.length)];
    Arrays.fill(padded, (byte) '\n');
    write(file, ByteBuffer.wrap(padded, old, padded.length - old));
    System.arraycopy(text, 0, padded, 0, text.length);
    write(file, ByteBuffer.wrap(padded));
    file.force(false);
    file.truncate(text.length);
  }

  /** Each byte goes to the place in the file that it has in the array. */
  private static void write(FileChannel file, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes, bytes.position());
    }
  }

  private @Nullable Path draftOf(FileChange change) {
    String draft = change.path() + ".lock";
    return draft.equals(change.source())
            && commands.layout().substitutes().containsKey(change.path())
        ? OsText.path(draft)
        : null;
  }
}
