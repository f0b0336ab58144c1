package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the paths that people give into the real ones. */
public final class RealPaths {
  private static final int MAX_LINKS = 40;

  private RealPaths() {}

  /** The path with every link followed. It need not exist. */
  public static Path resolve(Path path) {
    return resolve(path, link -> {});
  }

  /** As {@link #resolve(Path)}, telling of each link that it follows. */
  static Path resolve(Path path, Consumer<Path> links) {
    Deque<Path> rest = new ArrayDeque<>();
    path.forEach(rest::add);
    Path here = Objects.requireNonNull(path.getRoot());
    try {
      for (int followed = 0; !rest.isEmpty(); ) {
        Path next = here.resolve(rest.remove()).normalize();
        if (!Files.isSymbolicLink(next)) {
          here = next;
          continue;
        }
        if (++followed > MAX_LINKS) {
          throw new IOException("too many links");
        }
        links.accept(next);
        Path target = Files.readSymbolicLink(next);
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          rest.push(target.getName(i));
        }
        here = Objects.requireNonNullElse(target.getRoot(), here);
      }
      return asStored(here);
    } catch (IOException e) {
      throw new PlinthException(
          "cannot resolve " + OsText.of(path) + ": " + e.getMessage() + ".", e);
    }
  }

  /** The named folder, else the repository around the directory, else that directory. */
  public static Path workspace(Path directory, @Nullable Path named) {
    Path place = named == null ? directory : named;
    try {
      Path real = place.toRealPath();
      if (!Files.isDirectory(real)) {
        throw new IOException("not a folder");
      }
      Repository repository = named == null ? Repository.enclosing(real) : null;
      return repository == null ? real : repository.root();
    } catch (IOException e) {
      throw new PlinthException(
          "the workspace "
              + OsText.of(place)
              + " is not a folder that can be opened. Name one that exists.",
          e);
    }
  }

  /** Spells the part that exists as the filesystem does, where names have other spellings. */
  private static Path asStored(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent == null || Files.exists(path)) {
      return path.toRealPath();
    }
    return asStored(parent).resolve(path.getFileName());
  }
}
