package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.workspace.repository.Repository;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An agent's plans and its memory of one project: Markdown in its own folders, which runs nothing.
 */
final class AgentNotes {
  private AgentNotes() {}

  /** Whether the resolved path is one. A link below the agent's folder leads to none. */
  static boolean include(Path file, AgentSettings settings, Path workspace, String transcript) {
    return OsText.of(file).endsWith(".md")
        && folders(settings, workspace, transcript).stream()
            .filter(file::startsWith)
            // A skill can name commands and grant itself tools.
            .anyMatch(
                folder ->
                    !OsText.of(folder.relativize(file)).matches("(?is)(.*/)?(skills/|\\.).*"));
  }

  private static List<Path> folders(AgentSettings settings, Path workspace, String transcript) {
    Path own = LinkResolver.resolve(settings.own());
    List<Path> folders = new ArrayList<>();
    switch (settings.agent()) {
      case CLAUDE -> {
        folders.add(own.resolve("plans"));
        Path projects = own.resolve("projects");
        Stream.concat(
                entryToward(projects, transcript).stream(),
                Stream.of(workspace, mainWorktree(workspace))
                    .map(root -> projects.resolve(OsText.of(root).replaceAll("[^a-zA-Z0-9]", "-"))))
            .forEach(project -> folders.add(project.resolve("memory")));
      }
      case GEMINI -> entryToward(own.resolve("tmp"), transcript).ifPresent(folders::add);
      case OPENCODE -> {
        Path data = settings.named("XDG_DATA_HOME", settings.home().resolve(".local/share"));
        folders.add(workspace.resolve(".opencode/plans"));
        folders.add(LinkResolver.resolve(data).resolve("opencode/plans"));
      }
      case CODEX -> {}
    }
    return folders;
  }

  /** The project's entry in a folder of projects is the one that holds its transcript. */
  private static Optional<Path> entryToward(Path projects, String transcript) {
    Path real = LinkResolver.resolve(projects.resolve(OsText.path(transcript)));
    return real.startsWith(projects) && real.getNameCount() > projects.getNameCount() + 1
        ? Optional.of(projects.resolve(real.getName(projects.getNameCount())))
        : Optional.empty();
  }

  /** All working trees of a repository share one memory. */
  private static Path mainWorktree(Path workspace) {
    Repository repository = Repository.enclosing(workspace);
    return repository != null && repository.commonDirectory().endsWith(".git")
        ? Objects.requireNonNull(repository.commonDirectory().getParent())
        : workspace;
  }
}
