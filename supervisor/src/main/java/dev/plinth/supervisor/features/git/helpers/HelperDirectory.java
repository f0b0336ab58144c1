package dev.plinth.supervisor.features.git.helpers;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.plan.TodoList;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A directory in which gated git's helpers may write, for as long as that git runs. An editor or a
 * hook works on a copy of git's file there, so it can replace the file and never touch the
 * original.
 */
public final class HelperDirectory implements AutoCloseable {
  private static final int MAX_BYTES = 16 << 20;

  private final Path gitDirectory;
  private @Nullable Path directory;

  /** Runs a helper on the copy and returns its status. */
  public interface Editing {
    int run(Path copy) throws IOException;
  }

  public HelperDirectory(Repository repository) {
    gitDirectory = repository.gitDirectory();
  }

  /** Made on first use. */
  private synchronized Path directory() throws IOException {
    if (directory == null) {
      directory = Files.createTempDirectory(gitDirectory, "plinth-exchange-");
    }
    return directory;
  }

  public synchronized List<Path> places() {
    return directory == null ? List.of() : List.of(directory);
  }

  public int edit(Path named, Editing helper) throws IOException {
    Path file = LinkResolver.resolve(named);
    String name = OsText.of(file.getFileName());
    if (!file.startsWith(gitDirectory) || !name.matches("[A-Z_]*MSG|" + TodoList.FILE)) {
      throw new GitDenied("git.option", "the git gate does not edit " + name, GitDenied.BY_HAND);
    }
    // The helper may rearrange what is inside, but not the directory itself.
    Path copy = directory().resolve(name);
    byte[] before = Files.readAllBytes(file);
    Files.deleteIfExists(copy);
    Files.write(copy, before, StandardOpenOption.CREATE_NEW);
    int status = helper.run(copy);
    if (status == 0) {
      byte[] after = read(copy);
      if (name.equals(TodoList.FILE)) {
        TodoList.vet(OsText.decode(after), OsText.decode(before));
      }
      Files.write(file, after);
    }
    return status;
  }

  @Override
  public synchronized void close() {
    if (directory != null) {
      FileTrees.remove(directory);
    }
  }

  private static byte[] read(Path copy) throws IOException {
    if (!Files.isRegularFile(copy, LinkOption.NOFOLLOW_LINKS) || Files.size(copy) > MAX_BYTES) {
      throw new GitDenied(
          "git.option",
          "the edited message is not a plain file of at most 16 MiB",
          "Use git commit -m.");
    }
    try (InputStream content = Files.newInputStream(copy, LinkOption.NOFOLLOW_LINKS)) {
      return content.readNBytes(MAX_BYTES);
    }
  }
}
