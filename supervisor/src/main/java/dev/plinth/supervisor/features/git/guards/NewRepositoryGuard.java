package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.features.AdmittedCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Repositories that the gate made during this call, on a backend whose floor covers only what
 * existed when the command began. Whatever in them can name code is put back as git left it, before
 * gated git reads it and when the command ends.
 */
public final class NewRepositoryGuard {
  private static final List<String> GUARDED =
      List.of("config", "config.worktree", "commondir", "hooks");

  private final AdmittedCall call;

  /** For each git directory, the content of its guarded files. */
  private final Map<Path, Map<Path, byte[]>> contents = new HashMap<>();

  public NewRepositoryGuard(AdmittedCall call, Additions additions) {
    this.call = call;
    additions.onEnded.add(this::restore);
    additions.onTreeGone.add(this::restore);
  }

  /** Takes the files as they are now, after gated git has made or configured the repository. */
  public synchronized void remember(Path data, boolean isNew) throws IOException {
    if (contents.containsKey(data)
        || (isNew && !call.guarantees().given().contains(Guarantee.FLOOR))) {
      Map<Path, byte[]> files =
          isNew ? new HashMap<>() : contents.getOrDefault(data, new HashMap<>());
      for (Path file : guardedIn(data)) {
        if (Files.isRegularFile(file) && (isNew || file.equals(data.resolve("config")))) {
          files.put(file, Files.readAllBytes(file));
        }
      }
      contents.put(data, files);
    }
  }

  public synchronized void restore() {
    contents
        .keySet()
        .removeIf(data -> !Files.isDirectory(data) || !LinkResolver.resolve(data).equals(data));
    try {
      for (Map.Entry<Path, Map<Path, byte[]>> repository : contents.entrySet()) {
        for (Path file : guardedIn(repository.getKey())) {
          restore(file, repository.getValue().get(file));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void restore(Path file, byte @Nullable [] content) throws IOException {
    if (content != null
        && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
        && Files.size(file) == content.length
        && Arrays.equals(Files.readAllBytes(file), content)) {
      return;
    }
    Files.delete(file);
    if (content != null) {
      Files.write(file, content, StandardOpenOption.CREATE_NEW);
    }
    call.channel()
        .deny(
            new Denial(
                Denial.Kind.WRITE,
                OsText.of(file),
                "floor.vcs",
                "git's config and hooks are on the floor, so the change was taken back",
                "Ask the person to make it."));
  }

  private static List<Path> guardedIn(Path data) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String name : GUARDED) {
      if (Files.exists(data.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        try (Stream<Path> tree = Files.walk(data.resolve(name))) {
          tree.filter(path -> !Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
              .forEach(files::add);
        }
      }
    }
    return files;
  }
}
