package dev.plinth.supervisor.session;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Predicate;

/** Whether git tracks a file and has its very bytes. False where that cannot be told. */
enum FilesInGit implements Predicate<Path> {
  INSTANCE;

  @Override
  public boolean test(Path file) {
    try {
      Repository repository = Repository.enclosing(file.resolveSibling(""));
      return repository != null && repository.holds(file, repository.blobId(file));
    } catch (IOException | PlinthException e) {
      return false;
    }
  }
}
