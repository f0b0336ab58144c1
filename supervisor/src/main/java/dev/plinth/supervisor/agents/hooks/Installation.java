package dev.plinth.supervisor.agents.hooks;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One agent's file as it is now, and what Plinth would make of it. */
public final class Installation {
  private final Agent agent;
  private final HookSetup setup;
  private final Path file;
  private final String text;

  /** Reads the file. Where it is a link, the target is what changes. */
  public Installation(
      Agent agent, Nest nest, Distribution distribution, Map<String, String> environment) {
    this.agent = agent;
    ShellText shell = new ShellText(distribution);
    setup = agent == Agent.OPENCODE ? new PluginSetup(shell) : new SettingsSetup(agent, shell);
    file = LinkResolver.resolve(agent.settings(nest.home(), environment));
    text = attempt(this::read);
  }

  public Path file() {
    return file;
  }

  public String text() {
    return text;
  }

  public String installed() {
    ShellText.requirePosix();
    return attempt(() -> setup.with(text));
  }

  public String uninstalled() {
    return attempt(() -> setup.without(text));
  }

  /** Whether the file holds a hook of any Plinth's. Throws if it may, and cannot be understood. */
  public boolean isPresent() {
    return text.contains("plinth") && !uninstalled().equals(text);
  }

  /** Why a hook that is present does not protect, with the remedy; null if it should. */
  public @Nullable String fault() {
    if (!installed().equals(text)) {
      return "the hook in %s was changed, or is for a Plinth in another place. Run `plinth install %s`."
          .formatted(OsText.of(file), agent.label());
    }
    Optional<String> setting = attempt(() -> Optional.ofNullable(setup.disablingSetting(text)));
    return setting
        .map(name -> "%s in %s turns hooks off. Remove it.".formatted(name, OsText.of(file)))
        .orElse(null);
  }

  /** What the person must still do for the hook to take effect. */
  public String nextStep() {
    return switch (agent) {
      case CLAUDE -> "Restart Claude Code. If its own sandbox is on, turn that off with /sandbox.";
      case CODEX ->
          "Codex skips the hook until you trust it with /hooks. Its own sandbox keeps commands"
              + " from reaching Plinth, so start it with --sandbox danger-full-access after that.";
      case GEMINI -> "Restart Gemini CLI, without its own --sandbox.";
      case OPENCODE -> "Restart opencode.";
    };
  }

  /** Replaces the file wholly or not at all. Empty text removes it. */
  public void save(String next) {
    try {
      if (!read().equals(text)) {
        throw new IOException("it was changed meanwhile");
      }
      if (next.isEmpty()) {
        Files.delete(file);
      } else {
        replace(OsText.encode(next));
      }
    } catch (IOException e) {
      throw new PlinthException(
          "cannot write %s (%s). It was left as it is: check that it and its folder are writable."
              .formatted(OsText.of(file), e.getMessage()),
          e);
    }
  }

  private void replace(byte[] content) throws IOException {
    boolean exists = Files.exists(file);
    if (exists && !Files.isWritable(file)) {
      throw new IOException("it is read-only");
    }
    if (exists && (int) Files.getAttribute(file, "unix:nlink") > 1) {
      throw new IOException("it has another hard link, which would be left behind");
    }
    Nest.createPrivate(Objects.requireNonNull(file.getParent()));
    AtomicFile.replace(
        file,
        draft -> {
          if (exists) {
            Files.copy(
                file,
                draft,
                StandardCopyOption.REPLACE_EXISTING,
                StandardCopyOption.COPY_ATTRIBUTES);
          }
          Files.write(
              draft, content, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
        });
  }

  private String read() throws IOException {
    if (!Files.exists(file)) {
      return "";
    }
    if (!Files.isRegularFile(file)
        || !Files.isReadable(file)
        || Files.size(file) > Diff.MAX_BYTES) {
      throw new IOException("it is not a readable file of at most 4 MiB");
    }
    String content = OsText.decode(Files.readAllBytes(file));
    if (content.indexOf('\0') >= 0) {
      throw new IOException("it is not UTF-8; it may have been saved as UTF-16");
    }
    return content;
  }

  private interface Step<T> {
    T take() throws IOException;
  }

  private <T> T attempt(Step<T> step) {
    try {
      return step.take();
    } catch (IOException e) {
      String why =
          e instanceof JsonProcessingException syntax && syntax.getLocation() != null
              ? "line %d: %s"
                  .formatted(
                      syntax.getLocation().getLineNr(),
                      syntax
                          .getOriginalMessage()
                          .replaceFirst("(?s) \\((not recog|start|for ).*", ""))
              : e.getMessage();
      throw new PlinthException(
          "cannot use %s (%s). It was left as it is: repair it or move it aside, then try again."
              .formatted(OsText.of(file), why),
          e);
    }
  }
}
