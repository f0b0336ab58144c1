package dev.plinth.supervisor.workspace.repository;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.plinth.profiles.Forks;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs git for plumbing that only reads. Real git knows every index and ref format, and starts in
 * milliseconds. Callers must use no subcommand that compares or converts content, since those run
 * the repository's filters.
 */
final class ReadOnlyGit {
  private static final boolean POSIX = !HostSystem.WINDOWS.isCurrent();
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Until the person's git is known. The PATH may name a folder that commands can write. */
  private static final List<String> PLACES =
      POSIX
          ? List.of(
              "/usr/bin/git",
              "/usr/local/bin/git",
              "/opt/homebrew/bin/git",
              "/run/current-system/sw/bin/git")
          : Stream.of(
                  "C:\\Program Files\\Git",
                  System.getenv("USERPROFILE") + "\\AppData\\Local\\Programs\\Git",
                  System.getenv("USERPROFILE") + "\\scoop\\apps\\git\\current")
              .map(folder -> folder + "\\cmd\\git.exe")
              .toList();

  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "GIT_CONFIG_NOSYSTEM", "1",
          "GIT_OPTIONAL_LOCKS", "0",
          // A partial clone would fetch a missing object, through a transport that it names.
          "GIT_NO_LAZY_FETCH", "1",
          "GIT_ALLOW_PROTOCOL", "none",
          "LC_ALL", "C");

  private static final int MAX_ERROR_BYTES = 4096;

  private record Reply<T>(T output, int status, CompletableFuture<String> errors) {}

  /** What git gets besides its arguments: further variables, and its standard input. */
  record Input(Map<String, String> variables, String text) {
    static final Input NONE = new Input(Map.of(), "");
  }

  /** Reads what git prints. */
  interface Reader<T> {
    T read(InputStream output) throws IOException;
  }

  private ReadOnlyGit() {}

  /** What git prints, stripped. Null if it exits with 1, which is how it says no. */
  static @Nullable String answer(Repository repository, String... arguments) {
    Reply<String> reply =
        ask(
            repository,
            Input.NONE,
            output -> OsText.decode(output.readAllBytes()).strip(),
            arguments);
    return reply.status() == 1 ? null : outputOf(repository, reply);
  }

  /** Throws if git is missing, fails or takes too long. */
  static <T> T run(Repository repository, Reader<T> reader, String... arguments) {
    return run(repository, Input.NONE, reader, arguments);
  }

  static <T> T run(Repository repository, Input input, Reader<T> reader, String... arguments) {
    return outputOf(repository, ask(repository, input, reader, arguments));
  }

  private static <T> T outputOf(Repository repository, Reply<T> reply) {
    if (reply.status() != 0) {
      throw failure(repository, ("exit " + reply.status() + " " + reply.errors().join()).strip());
    }
    return reply.output();
  }

  private static <T> Reply<T> ask(
      Repository repository, Input input, Reader<T> reader, String... arguments) {
    try {
      Process process = start(programFor(repository), repository, input, arguments);
      Future<?> deadline = Background.after(TIMEOUT, process::destroyForcibly);
      CompletableFuture<String> errors =
          CompletableFuture.supplyAsync(() -> firstErrorOf(process), Background::run);
      try (InputStream output = new BufferedInputStream(process.getInputStream())) {
        T result = reader.read(output);
        int status = process.waitFor();
        if (!deadline.cancel(false)) {
          throw new IOException("no answer within " + TIMEOUT.toSeconds() + " s");
        }
        errors.join();
        return new Reply<>(result, status, errors);
      } finally {
        deadline.cancel(false);
        process.destroyForcibly();
      }
    } catch (IOException e) {
      throw failure(repository, String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(repository, "interrupted");
    }
  }

  private static String programFor(Repository repository) throws IOException {
    if (repository.git() != null) {
      return OsText.of(repository.git());
    }
    return Stream.concat(
            Stream.ofNullable(SessionGits.forTree(repository.root())).map(OsText::of),
            PLACES.stream())
        .filter(at -> new File(at).canExecute())
        .findFirst()
        .orElseThrow(() -> new IOException("git is not installed"));
  }

  private static String firstErrorOf(Process process) {
    try (InputStream errors = process.getErrorStream()) {
      byte[] first = errors.readNBytes(MAX_ERROR_BYTES);
      errors.transferTo(OutputStream.nullOutputStream());
      return OsText.decode(first).lines().findFirst().orElse("");
    } catch (IOException e) {
      return e.toString();
    }
  }

  private static UnreadableRepositoryException failure(Repository repository, String cause) {
    return new UnreadableRepositoryException(
        "git cannot read " + OsText.of(repository.gitDirectory()) + ": " + cause);
  }

  private static Process start(String git, Repository repository, Input input, String... arguments)
      throws IOException {
    Path root = repository.root();
    List<String> argv = new ArrayList<>();
    ProcessBuilder builder = new ProcessBuilder();
    if (POSIX && !US_ASCII.newEncoder().canEncode(OsText.of(root))) {
      // The JDK cannot pass a directory whose name is not in its locale, so that goes in octal.
      StringBuilder octal = new StringBuilder();
      for (byte part : OsText.encode(OsText.of(root) + "/.")) {
        octal.append('\\').append(Integer.toOctalString(part & 0xFF));
      }
      argv.addAll(
          List.of(
              "/bin/sh", "-c", "cd \"$(printf \"$0\")\" || exit 2; exec \"$@\"", octal.toString()));
    } else {
      builder.directory(root.toFile());
    }
    boolean bare = root.equals(repository.gitDirectory());
    argv.addAll(List.of(git, "-c", "core.fsmonitor="));
    argv.addAll(bare ? List.of("--git-dir=.") : List.of("--git-dir=.git", "--work-tree=."));
    argv.addAll(List.of(arguments));
    builder.environment().keySet().removeIf(name -> !name.equalsIgnoreCase("SystemRoot"));
    builder.environment().putAll(ENVIRONMENT);
    builder.environment().putAll(input.variables());
    builder.environment().put("PATH", POSIX ? "/usr/bin:/bin:/run/current-system/sw/bin" : "");
    Process process = Forks.start(builder.command(argv)::start);
    Background.run(() -> feed(process, input.text()));
    return process;
  }

  private static void feed(Process process, String text) {
    try (OutputStream input = process.getOutputStream()) {
      input.write(OsText.encode(text));
    } catch (IOException e) {
      // Git has ended, and its status says why.
    }
  }
}
