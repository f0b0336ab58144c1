package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Chooses the workspace of a call. */
public final class Workspaces {

  private Workspaces() {}

  /** The named folder, else the repository around the directory, else that directory. */
  public static Path choose(Path directory, @Nullable Path named) {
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
}
