package dev.plinth.supervisor.repository;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.host.Background;
import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Runs the system's git for plumbing that only reads. Real git knows every index and ref format,
 * and starts in milliseconds. Callers must use no subcommand that compares or converts content,
 * since those run the repository's filters.
 */
final class ReadOnlyGit {
  private static final boolean POSIX = File.separatorChar == '/';
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Never the PATH, which may name a folder that commands can write. */
  private static final List<String> PLACES =
      POSIX
          ? List.of(
              "/usr/bin/git",
              "/usr/local/bin/git",
              "/opt/homebrew/bin/git",
              "/run/current-system/sw/bin/git")
          : List.of("C:\\Program Files\\Git\\cmd\\git.exe");

  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "GIT_CONFIG_NOSYSTEM", "1",
          "GIT_OPTIONAL_LOCKS", "0",
          // A partial clone would fetch a missing object, through a transport that it names.
          "GIT_NO_LAZY_FETCH", "1",
          "GIT_ALLOW_PROTOCOL", "none",
          "LC_ALL", "C");

  /** Reads what git prints. */
  interface Reader<T> {
    T read(InputStream output) throws IOException;
  }

  private ReadOnlyGit() {}

  /** The first line that git prints, or null if it fails. */
  static @Nullable String line(Path root, String... arguments) {
    return run(root, output -> OsText.decode(output.readAllBytes()).strip(), arguments);
  }

  /** Null if git is missing, fails or takes too long. */
  static <T> @Nullable T run(Path root, Reader<T> reader, String... arguments) {
    String git = PLACES.stream().filter(at -> new File(at).canExecute()).findFirst().orElse(null);
    if (git == null) {
      return null;
    }
    try {
      Process process = start(git, root, arguments);
      Future<?> deadline = Background.after(PATIENCE, process::destroyForcibly);
      try (InputStream output = new BufferedInputStream(process.getInputStream())) {
        T result = reader.read(output);
        return process.waitFor() == 0 ? result : null;
      } finally {
        deadline.cancel(false);
        process.destroyForcibly();
      }
    } catch (IOException e) {
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  private static Process start(String git, Path root, String... arguments) throws IOException {
    List<String> argv = new ArrayList<>();
    ProcessBuilder builder = new ProcessBuilder().redirectError(ProcessBuilder.Redirect.DISCARD);
    if (POSIX) {
      // The JDK cannot pass a directory whose name is not in its locale, so that goes by stdin.
      argv.addAll(List.of("/bin/sh", "-c", "cd \"$(cat)\" && exec \"$@\"", "sh"));
    } else {
      builder.directory(root.toFile());
    }
    argv.addAll(List.of(git, "--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor="));
    argv.addAll(List.of(arguments));
    builder.environment().keySet().removeIf(name -> !name.equalsIgnoreCase("SystemRoot"));
    builder.environment().putAll(ENVIRONMENT);
    builder.environment().put("PATH", POSIX ? "/usr/bin:/bin:/run/current-system/sw/bin" : "");
    Process process = builder.command(argv).start();
    try (OutputStream input = process.getOutputStream()) {
      if (POSIX) {
        input.write(OsText.encode(OsText.of(root) + "/."));
      }
    }
    return process;
  }
}
