package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.PathTemplates;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.SafeText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs {@code approval.notify}. It is the person's own program, so it is not contained. */
record Notifier(SessionInfo session, Supplier<FileRules> files) {
  private static final Duration MAX_TIME = Duration.ofSeconds(30);
  private static final int MAX_CHARACTERS = 300;
  private static final Semaphore RUNNING = new Semaphore(4);

  /** Returns at once. What goes wrong is told to {@code trouble}, and the prompt waits anyway. */
  void announce(Question question, Consumer<String> trouble) {
    List<String> words = session.profile().notifier();
    // While several are still running, the person has been called already.
    if (words.isEmpty() || !RUNNING.tryAcquire()) {
      return;
    }
    Background.run(
        () -> {
          try {
            run(session.where(), files.get(), words, message(question));
          } catch (IOException | PlinthException e) {
            trouble.accept("approval.notify failed: " + e.getMessage());
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } finally {
            RUNNING.release();
          }
        });
  }

  /** It starts with words of Plinth's, so that no program takes it for an option. */
  private String message(Question question) {
    String text =
        "Approval needed in %s: %s".formatted(OsText.of(session.workspace()), question.subject());
    String safe = SafeText.line(Secrets.mask(text, session.where().environment()));
    return safe.length() > MAX_CHARACTERS ? safe.substring(0, MAX_CHARACTERS) + "..." : safe;
  }

  private static void run(Surroundings where, FileRules files, List<String> words, String message)
      throws IOException, InterruptedException {
    FilesystemSnapshot snapshot = new FilesystemSnapshot(where);
    List<String> argv = new ArrayList<>(words);
    argv.set(0, program(words.get(0), snapshot, files));
    argv.add(message);
    ProcessBuilder builder =
        new ProcessBuilder(argv)
            .directory(where.home().toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().putAll(where.environment());
    // A script must not find a program that a command has left in the workspace.
    builder
        .environment()
        .put(
            "PATH",
            new PathTemplates(snapshot)
                .findEvery("$PATH").stream()
                    .filter(folder -> !isChangeable(folder, snapshot, files))
                    .map(OsText::of)
                    .collect(Collectors.joining(File.pathSeparator)));
    Process process = builder.start();
    process.getOutputStream().close();
    if (!process.waitFor(MAX_TIME.toSeconds(), TimeUnit.SECONDS)) {
      process.destroyForcibly();
    } else if (process.exitValue() != 0) {
      throw new IOException(
          words.get(0) + " exited with " + process.exitValue() + ". Try it by hand.");
    }
  }

  private static String program(String name, FilesystemSnapshot snapshot, FileRules files) {
    String template = PathTemplates.isName(name) ? "$PATH/" + name : name;
    return Stream.of(template, template + ".exe")
        .flatMap(each -> new PathTemplates(snapshot).findEvery(each).stream())
        .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
        .filter(path -> !isChangeable(path, snapshot, files))
        .findFirst()
        .map(OsText::of)
        .orElseThrow(
            () ->
                new PlinthException(
                    "no program "
                        + name
                        + " lies where commands cannot change it. Give the full path of one that does."));
  }

  private static boolean isChangeable(Path path, FilesystemSnapshot snapshot, FileRules files) {
    LinkResolver.Route route = snapshot.resolve(path);
    return Stream.concat(route.links().stream(), Stream.of(route.target()))
        .map(OsText::of)
        .anyMatch(step -> files.zoneOf(step) != Zone.OUTSIDE || TempFolders.contain(step));
  }
}
