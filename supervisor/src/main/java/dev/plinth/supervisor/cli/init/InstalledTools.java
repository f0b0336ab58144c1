package dev.plinth.supervisor.cli.init;

import dev.plinth.profiles.Forks;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks the person's own tools for their defaults. Nothing of the project's is run or read. */
final class InstalledTools {
  private static final int TIMEOUT_SECONDS = 20;
  private static final int MAX_OUTPUT = 1 << 18;

  private final Surroundings where;
  private final List<Path> searchPath;

  InstalledTools(Surroundings where) {
    this.where = where;
    FilesystemSnapshot snapshot = new FilesystemSnapshot(where);
    searchPath =
        new PathTemplates(snapshot)
            .findEvery("$PATH").stream()
                .filter(folder -> !folder.startsWith(where.workspace()))
                .filter(folder -> !snapshot.resolve(folder).target().startsWith(where.workspace()))
                .toList();
  }

  /** What the tool prints; empty if it is missing or fails. */
  String ask(String tool, String... arguments) {
    Path program = find(tool);
    if (program == null) {
      return "";
    }
    List<String> argv = new ArrayList<>(List.of(OsText.of(program)));
    argv.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(argv)
            .directory(Objects.requireNonNull(where.home().getRoot()).toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().putAll(where.environment());
    builder
        .environment()
        .put(
            "PATH",
            searchPath.stream().map(OsText::of).collect(Collectors.joining(File.pathSeparator)));
    // Wide enough that no address in a help text is wrapped.
    builder.environment().put("COLUMNS", "400");
    try {
      Process process = Forks.start(builder::start);
      CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS)
          .execute(process::destroyForcibly);
      process.getOutputStream().close();
      try (InputStream out = process.getInputStream()) {
        return OsText.decode(out.readNBytes(MAX_OUTPUT));
      }
    } catch (IOException e) {
      return "";
    }
  }

  /** The POM that every Maven project inherits, which names the default repository. */
  String mavenSuperPom() {
    Path launcher = find("mvn");
    if (launcher == null) {
      return "";
    }
    try {
      Path lib = launcher.toRealPath().resolve("../../lib").normalize();
      for (Path jar :
          FilesystemSnapshot.list(lib, file -> OsText.of(file).contains("model-builder"))) {
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
          return Files.readString(zip.getPath("org/apache/maven/model/pom-4.0.0.xml"));
        }
      }
      return "";
    } catch (IOException e) {
      return "";
    }
  }

  private @Nullable Path find(String tool) {
    List<String> endings = !HostSystem.WINDOWS.isCurrent() ? List.of("") : List.of(".exe", ".cmd");
    return searchPath.stream()
        .flatMap(folder -> endings.stream().map(ending -> folder.resolve(tool + ending)))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst()
        .orElse(null);
  }
}
