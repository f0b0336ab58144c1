package dev.plinth.platform.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A directory and an environment to start Windows programs in, with nobody to ask. */
record WindowsFolder(Path path, Map<String, String> environment) {
  /** The client as a harness starts it, with no batch file to read the arguments again. */
  static final List<String> PLINTH =
      List.of(
          WindowsHome.JAVA_HOME + "\\bin\\java.exe",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-jar",
          WindowsHome.DISTRIBUTION + "\\lib\\plinth.jar");

  WindowsFolder with(String variable, String value) {
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(environment);
    changed.put(variable, value);
    return new WindowsFolder(path, changed);
  }

  /** Waits for a condition that another process brings about. */
  static void eventually(String what, BooleanSupplier condition) {
    for (int polls = 0; !condition.getAsBoolean(); polls++) {
      assertThat(polls).as("waiting until %s", what).isLessThan(2000);
      LockSupport.parkNanos(50_000_000);
    }
  }

  Result plinth(Object... arguments) {
    return start(ProbeProgram.words(PLINTH, ProbeProgram.words(arguments))).finish();
  }

  /** Runs a line as if it were typed into cmd. */
  Result typed(String line) {
    return with("TYPED", line).start(List.of("cmd.exe", "/d", "/c", "%TYPED%")).finish();
  }

  Started start(List<String> argv) {
    ProcessBuilder builder = new ProcessBuilder(argv).directory(path.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      return new Started(process, drain(process.getInputStream()), drain(process.getErrorStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path write(String name, String text) {
    try {
      Path file = path.resolve(name).normalize();
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String read(String name) {
    try {
      return Files.readString(path.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean has(String name) {
    return Files.exists(path.resolve(name));
  }

  /** A running process. Its streams are read as ISO 8859-1, one character to a byte. */
  record Started(Process process, CompletableFuture<String> out, CompletableFuture<String> err) {
    Result finish(byte... input) {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      // The limit only ends a hang.
      CompletableFuture.allOf(process.onExit(), out, err).orTimeout(3, TimeUnit.MINUTES).join();
      return new Result(process.exitValue(), out.join(), err.join());
    }
  }

  private static CompletableFuture<String> drain(InputStream stream) {
    return Concurrently.get(
        () -> {
          try (stream) {
            // readAllBytes asks for the position, which Wine refuses for a pipe.
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            stream.transferTo(bytes);
            return bytes.toString(StandardCharsets.ISO_8859_1);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
