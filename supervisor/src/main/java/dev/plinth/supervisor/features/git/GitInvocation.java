package dev.plinth.supervisor.features.git;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.rules.Words;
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
record GitInvocation(
    GitGate gate,
    ShimRequest request,
    GitLine line,
    Path directory,
    Repository repository,
    EffectiveConfig config,
    Map<String, String> environment,
    @Nullable HookRun hook) {

  /** In a repository that exists, and that git must not look for again. */
  static GitInvocation of(
      GitGate gate,
      ShimRequest request,
      GitLine line,
      Repository repository,
      @Nullable HookRun hook) {
    GitInvocation invocation = unbound(gate, request, line, repository, hook);
    invocation.environment.put("GIT_DIR", OsText.of(repository.gitDirectory()));
    invocation.environment.put("GIT_WORK_TREE", OsText.of(repository.root()));
    Path index = line.pathIn("GIT_INDEX_FILE");
    if (index != null && !index.equals(repository.gitDirectory().resolve("index"))) {
      // Only git has written an index in its own directory. Any other could name any path.
      if (hook == null || !hook.wasGiven(index) || !index.startsWith(repository.gitDirectory())) {
        throw new GitDenied(
            "git.option",
            "the git gate only uses the repository's own index",
            "Unset GIT_INDEX_FILE, or work in a clone in temp.");
      }
      invocation.environment.put("GIT_INDEX_FILE", OsText.of(index));
    }
    return invocation;
  }

  /** For a subcommand whose arguments name the repository. */
  static GitInvocation unbound(
      GitGate gate,
      ShimRequest request,
      GitLine line,
      Repository repository,
      @Nullable HookRun hook) {
    gate.uncovered.restore();
    return new GitInvocation(
        gate,
        request,
        line,
        LinkResolver.resolve(line.directory()),
        repository.withGit(gate.git.program()),
        EffectiveConfig.of(gate, repository).plus(line.settings()),
        GitVariables.forGit(gate.call, line),
        hook);
  }

  /** The same command, moved on to the top of another repository. */
  GitInvocation in(Repository other) {
    GitLine moved =
        new GitLine(
            other.root(),
            new HashMap<>(line.variables()),
            line.settings(),
            line.unknown(),
            line.words());
    moved.variables().remove("GIT_INDEX_FILE");
    return of(gate, request, moved, other, null);
  }

  GitQuery query() {
    Map<String, String> variables = new HashMap<>(environment);
    // The person's filters may run, and need their programs.
    variables.put("PATH", gate.call.environment().getOrDefault("PATH", ""));
    return new GitQuery(gate, directory, variables, false);
  }

  /** The command as the person would type it, from anywhere. */
  String commandForPerson() {
    return Words.join(Lists.concat(List.of("git", "-C", OsText.of(directory)), line.words()));
  }

  Path resolve(String operand) {
    return LinkResolver.resolve(directory.resolve(OsText.path(operand)));
  }

  /** A small file of the working tree's git directory, trimmed. Null if there is none. */
  @Nullable String state(String name) {
    try {
      return OsText.decode(Files.readAllBytes(repository.gitDirectory().resolve(name))).strip();
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw GitDenied.unclear("cannot read " + name + ": " + e);
    }
  }
}
