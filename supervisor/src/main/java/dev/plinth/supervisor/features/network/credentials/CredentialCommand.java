package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.profiles.Forks;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.base.Background;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the person's command that prints a credential, when a request first needs it. It runs
 * uncontained, so nothing that commands can write may choose its code.
 */
final class CredentialCommand implements VariableCredential.Source {
  private static final int MAX_OUTPUT_BYTES = 64 * 1024;
  private static final int MAX_REMEMBERED = 8;
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** Tokens expire, and a night's session outlasts them. */
  private static final Duration VALUE_LASTS = Duration.ofMinutes(5);

  private static final Pattern LOADS_CODE =
      Pattern.compile(
          "(OLD)?PWD|BASH_ENV|ENV|BASH_FUNC_.*|(DY)?LD_\\w+|PYTHON(PATH|HOME|USERBASE)"
              + "|NODE_(OPTIONS|PATH)|PERL5(LIB|OPT)|RUBY(LIB|OPT)|CLASSPATH");

  private final List<String> words;
  private final Surroundings where;
  private final Predicate<Path> writable;
  private volatile List<String> values = List.of();
  private Instant expiry = Instant.MIN;

  CredentialCommand(List<String> words, Surroundings where, Predicate<Path> writable) {
    this.words = words;
    this.where = where;
    this.writable = writable;
  }

  @Override
  public synchronized String value() {
    if (Instant.now().isAfter(expiry)) {
      values =
          Stream.concat(Stream.of(run()), values.stream())
              .distinct()
              .limit(MAX_REMEMBERED)
              .toList();
      expiry = Instant.now().plus(VALUE_LASTS);
    }
    return values.get(0);
  }

  @Override
  public List<String> known() {
    return values;
  }

  private String run() {
    ProcessBuilder builder = builder();
    try {
      Process process = Forks.start(builder::start);
      process.getOutputStream().close();
      try {
        CompletableFuture<byte[]> output =
            CompletableFuture.supplyAsync(() -> output(process), Background::run);
        if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
          throw failure("did not end within " + TIMEOUT.toSeconds() + " seconds");
        }
        if (process.exitValue() != 0) {
          throw failure("exited with status " + process.exitValue());
        }
        String value = new String(output.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS), UTF_8).strip();
        if (value.isEmpty()) {
          throw failure("printed nothing");
        }
        return value;
      } finally {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    } catch (IOException | ExecutionException | InterruptedException | TimeoutException e) {
      throw failure("could not be run (" + e.getMessage() + ")");
    }
  }

  private ProcessBuilder builder() {
    List<String> folders =
        Stream.of(where.environment().getOrDefault("PATH", "/usr/bin:/bin").split(":", -1))
            .filter(folder -> folder.startsWith("/") && !isWritable(folder + "/program"))
            .toList();
    List<String> argv = new ArrayList<>(words);
    argv.replaceAll(
        word -> word.startsWith("~/") ? OsText.of(where.home()) + word.substring(1) : word);
    String program = argv.get(0);
    if (!program.startsWith("/")) {
      argv.set(
          0,
          folders.stream()
              .map(folder -> folder + "/" + program)
              .filter(file -> Files.isExecutable(OsText.path(file)))
              .findFirst()
              .orElseThrow(() -> failure("is in no folder of PATH that commands cannot write")));
    }
    for (String word : argv) {
      if (isWritable(word)) {
        throw failure("uses " + word + ", which commands can change");
      }
    }
    // Its error output could hold the value, so that is shown to nobody.
    ProcessBuilder builder =
        new ProcessBuilder(argv)
            .directory(new File("/"))
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    Map<String, String> environment = builder.environment();
    environment.clear();
    where
        .environment()
        .forEach(
            (name, value) -> {
              if (!LOADS_CODE.matcher(name).matches()
                  && (name.equals("HOME")
                      || Stream.of(value.split(":", -1)).noneMatch(this::isWritable))) {
                environment.put(name, value);
              }
            });
    environment.put("PATH", folders.isEmpty() ? "/usr/bin:/bin" : String.join(":", folders));
    return builder;
  }

  private boolean isWritable(String text) {
    return text.startsWith("/") && writable.test(OsText.path(text));
  }

  private static byte[] output(Process process) {
    try (InputStream out = process.getInputStream()) {
      return out.readNBytes(MAX_OUTPUT_BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private PlinthException failure(String what) {
    return new PlinthException("its command, " + words.get(0) + ", " + what);
  }
}
