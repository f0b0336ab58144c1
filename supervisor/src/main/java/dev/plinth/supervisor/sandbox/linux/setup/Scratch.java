package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A session's directory in the nest, made when first needed. Commands can read it. */
public final class Scratch {
  private final Path directory;
  private final SessionCleanup leftovers;
  private final Map<String, Path> filesByText = new HashMap<>();
  private int names;

  public Scratch(Path directory, SessionCleanup leftovers) {
    this.directory = directory;
    this.leftovers = leftovers;
  }

  public synchronized Path newPath() throws IOException {
    Path real = Nest.createPrivate(directory).toRealPath();
    leftovers.add(OsText.of(real));
    return real.resolve("backend-" + ++names);
  }

  synchronized Path fileWith(String text) throws IOException {
    Path file = filesByText.get(text);
    if (file == null) {
      file = Files.write(newPath(), OsText.encode(text));
      filesByText.put(text, file);
    }
    return file;
  }
}
