package dev.plinth.platform.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A directory and an environment to run commands in, bare or under Plinth, with nobody to ask. */
public record Folder(Path path, Map<String, String> environment) {
  public static final String PLINTH = Home.DISTRIBUTION.resolve("bin/plinth").toString();

  /** Only there to end a hang. It is no measure of speed. */
  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private static final String DETACH =
      "setsid; $SIG{$_} = 'DEFAULT' for qw(HUP INT QUIT TERM PIPE TSTP TTIN TTOU);"
          + " exec {$ARGV[0]} @ARGV; exit 127";

  public Folder with(String variable, String value) {
    Map<String, String> changed = new HashMap<>(environment);
    changed.put(variable, value);
    return new Folder(path, changed);
  }

  public Folder in(String child) {
    return new Folder(path.resolve(child), environment);
  }

  /** Runs {@code plinth} with these arguments. */
  public Result plinth(String... arguments) {
    return exec(Stream.concat(Stream.of(PLINTH), Stream.of(arguments)).toList());
  }

  /**
   * Runs a script contained, in full-auto unless the options name a mode. The pipeline sees only
   * {@code bash FILE}, so it is the boundary that gets tested.
   */
  public Result contained(String script, String... options) {
    Path file = write(environment.get("HOME") + "/.scripts/" + UUID.randomUUID(), script);
    List<String> arguments = new ArrayList<>(List.of("run"));
    arguments.addAll(List.of(options));
    if (!arguments.contains("--mode")) {
      arguments.addAll(List.of("--mode", "full-auto"));
    }
    arguments.addAll(List.of("--", "bash", file.toString()));
    return plinth(arguments.toArray(String[]::new));
  }

  /** Runs a script uncontained, requires success and returns its output. */
  public String bare(String script) {
    Result result = exec(List.of("bash", "-ec", script));
    assertThat(result.status()).as("%s: %s", script, result).isZero();
    return result.out();
  }

  /**
   * Prepares a process in a session of its own, so that it has no terminal to prompt on. It ignores
   * no signal, even if the tests were started by nohup or in the background.
   */
  public ProcessBuilder builder(List<String> argv) {
    List<String> detached = new ArrayList<>(List.of("perl", "-MPOSIX", "-e", DETACH, "--"));
    detached.addAll(argv);
    RequiredTools.assumeThoseIn(String.join(" ", detached));
    ProcessBuilder builder = new ProcessBuilder(detached).directory(path.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /** Runs a program to its end, with empty input. */
  public Result exec(List<String> argv) {
    try {
      Process process = builder(argv).start();
      process.getOutputStream().close();
      CompletableFuture<String> out = drain(process.getInputStream());
      CompletableFuture<String> err = drain(process.getErrorStream());
      if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly();
        throw new AssertionError("no end: " + argv);
      }
      return new Result(process.exitValue(), out.join(), err.join());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public Folder without(String variable) {
    Map<String, String> rest = new HashMap<>(environment);
    rest.remove(variable);
    return new Folder(path, rest);
  }

  public Path write(String name, String text) {
    RequiredTools.assumeThoseIn(name.endsWith(".py") ? "python3 " + text : text);
    try {
      Path file = path.resolve(name);
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Copies one of the test resources here. */
  public void install(String resource) {
    try (InputStream content = Folder.class.getResourceAsStream("/" + resource)) {
      Files.copy(content, path.resolve(resource));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String read(String name) {
    try {
      return Files.readString(path.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean has(String name) {
    return Files.exists(path.resolve(name), LinkOption.NOFOLLOW_LINKS);
  }

  /** Each name, mode, link target and content at or below the path. Empty if it is absent. */
  public Map<String, String> snapshot(String name) {
    Map<String, String> entries = new TreeMap<>();
    if (has(name)) {
      try (Stream<Path> tree = Files.walk(path.resolve(name))) {
        for (Path entry : tree.toList()) {
          entries.put(path.relativize(entry).toString(), describe(entry));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return entries;
  }

  /** Waits for a condition that another process brings about. */
  public static void eventually(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos() / 3;
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as("waiting until %s", what).isNegative();
      LockSupport.parkNanos(20_000_000);
    }
  }

  private static String describe(Path entry) throws IOException {
    if (Files.isSymbolicLink(entry)) {
      return "-> " + Files.readSymbolicLink(entry);
    }
    String mode = Integer.toOctalString((int) Files.getAttribute(entry, "unix:mode"));
    return Files.isRegularFile(entry) && Files.isReadable(entry)
        ? mode + " " + new String(Files.readAllBytes(entry), StandardCharsets.ISO_8859_1)
        : mode;
  }

  private static CompletableFuture<String> drain(InputStream stream) {
    return Concurrently.get(
        () -> {
          try (stream) {
            return new String(stream.readAllBytes(), UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
