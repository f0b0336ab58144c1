package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Forks;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether the agent on the person's {@code PATH} is one whose hook is known to hold. */
public final class AgentVersion {
  private static final int MAX_SECONDS = 20;
  private static final int MAX_BYTES = 4096;
  private static final Pattern VERSION = Pattern.compile("\\d{1,9}\\.\\d{1,9}\\.\\d{1,9}");

  private AgentVersion() {}

  /** Why it is not, with the remedy; null if it is, or the agent is not on the {@code PATH}. */
  public static @Nullable String fault(AgentSettings settings) {
    Agent agent = settings.agent();
    Path program =
        Stream.of(settings.variable("PATH").split(File.pathSeparator, -1))
            .map(folder -> settings.start().resolve(OsText.path(folder)).resolve(agent.label()))
            .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
            .findFirst()
            .orElse(null);
    if (program == null) {
      return null;
    }
    String version = ask(program, settings);
    if (version == null) {
      return "cannot tell the version of %s. Check that it is %s or later."
          .formatted(OsText.of(program), minimum(agent));
    }
    return Arrays.compare(numbers(version), numbers(minimum(agent))) >= 0
        ? null
        : "version %s is older than %s, and may run a call without the hook. Upgrade it."
            .formatted(version, minimum(agent));
  }

  /** The oldest releases that the hooks were tried with. */
  private static String minimum(Agent agent) {
    return switch (agent) {
      case CLAUDE -> "2.1.358";
      case CODEX -> "0.177.3";
      case GEMINI -> "0.72.0";
      case OPENCODE -> "1.19.5";
    };
  }

  private static @Nullable String ask(Path program, AgentSettings settings) {
    // It runs uncontained, so neither it nor its interpreter may be a file that commands can write.
    Path workspace = settings.project().get(0);
    Predicate<Path> writable =
        path ->
            !settings.home().startsWith(workspace)
                && LinkResolver.resolve(path).startsWith(workspace);
    if (writable.test(program) || writable.test(program.resolveSibling("."))) {
      return null;
    }
    ProcessBuilder builder =
        new ProcessBuilder(program.toString(), "--version")
            .directory(settings.system().toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("HOME", settings.home().toString());
    builder
        .environment()
        .put(
            "PATH",
            Stream.of(settings.variable("PATH").split(File.pathSeparator, -1))
                .map(OsText::path)
                .filter(folder -> folder.isAbsolute() && !writable.test(folder))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator)));
    try {
      Process process = Forks.start(builder::start);
      try (InputStream out = process.getInputStream()) {
        process.getOutputStream().close();
        if (!process.waitFor(MAX_SECONDS, TimeUnit.SECONDS)) {
          return null;
        }
        Matcher version =
            VERSION.matcher(OsText.decode(out.readNBytes(Math.min(MAX_BYTES, out.available()))));
        return version.find() ? version.group() : null;
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException e) {
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  private static int[] numbers(String version) {
    return Stream.of(version.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
  }
}
