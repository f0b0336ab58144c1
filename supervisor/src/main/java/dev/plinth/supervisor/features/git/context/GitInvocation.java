package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.shim.ShimRequest;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where one gated command happens.
 *
 * @param directory the real path that git starts in
 * @param config the person's, followed by the command's vetted {@code -c}
 * @param environment git's, before the trampolines are added
 * @param hook set if a hook of another gated git gave the command
 */
public record GitInvocation(
    GitCall call,
    ShimRequest request,
    GitLine line,
    Path directory,
    Repository repository,
    EffectiveConfig config,
    Map<String, String> environment,
    @Nullable HookRun hook) {

  public GitQuery query() {
    Map<String, String> variables = new HashMap<>(environment);
    // The person's filters may run, and need their programs.
    variables.put("PATH", call.launcher().environment().getOrDefault("PATH", ""));
    return new GitQuery(call, directory, variables, false);
  }

  /** The command as the person would type it, from anywhere. */
  public String commandForPerson() {
    return Words.join(Lists.concat(List.of("git", "-C", OsText.of(directory)), line.words()));
  }

  public Path resolve(String operand) {
    return LinkResolver.resolve(directory.resolve(OsText.path(operand)));
  }

  /** A small file of the working tree's git directory, trimmed. Null if there is none. */
  public @Nullable String state(String name) {
    try {
      return OsText.decode(Files.readAllBytes(repository.gitDirectory().resolve(name))).strip();
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw GitDenied.unclear("cannot read " + name + ": " + e);
    }
  }
}
