package dev.plinth.supervisor.base;

import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.UnaryOperator;

/**
 * A versioned JSON object in the nest that is replaced whole. A file that cannot be understood is
 * never overwritten.
 */
public record StateFile(Path path) {
  private static final int VERSION = 1;
  private static final int MAX_BYTES = 16 << 20;

  public StateFile(Nest nest, String name) {
    this(nest.root().resolve("state").resolve(name));
  }

  /** An empty object if there is no file. */
  public Json read() {
    if (Files.notExists(path)) {
      return new Json();
    }
    Json content;
    try (InputStream in = Files.newInputStream(path)) {
      content = Json.parse(in.readNBytes(MAX_BYTES));
    } catch (FileSystemException e) {
      throw new PlinthException(
          "cannot read %s (%s). Check that you may open it and the folders above it."
              .formatted(path, e),
          e);
    } catch (IOException e) {
      throw damaged(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
    if (content.number("version") > VERSION) {
      throw new PlinthException(
          path + " was written by a newer Plinth. Upgrade Plinth, or move the file aside.");
    }
    if (content.number("version") != VERSION) {
      throw damaged("it has no version");
    }
    return content;
  }

  /** Replaces the content with what {@code change} makes of it, wholly or not at all. */
  public void update(UnaryOperator<Json> change) {
    try {
      Exclusive.with(path, () -> replace(change.apply(read())));
    } catch (IOException e) {
      throw new PlinthException(
          "cannot write " + path + " (" + e + "). Check that its disk is writable and not full.",
          e);
    }
  }

  public PlinthException damaged(String why) {
    return new PlinthException(
        path + " is damaged (" + why + "). It was left as it is: repair it, or move it aside.");
  }

  private Path replace(Json content) throws IOException {
    Json versioned = new Json().put("version", VERSION);
    content.fields().forEach(versioned::put);
    byte[] bytes = (versioned + "\n").getBytes(StandardCharsets.UTF_8);
    if (bytes.length > MAX_BYTES) {
      throw new IOException("it would be larger than 16 MiB");
    }
    AtomicFile.replace(
        path,
        draft -> Files.write(draft, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC));
    return path;
  }
}
