package dev.plinth.profiles.secrets;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the transcripts that agents keep beside files that commands need: the long tool output that
 * an agent saves for them, and its memory. A transcript holds every secret that its agent saw.
 */
public final class Transcripts {
  /** Claude Code cuts the name of a project's folder here, and adds a hash. */
  private static final int MAX_PROJECT_NAME = 200;

  private static final Set<String> GEMINI =
      Set.of("chats", "checkpoints", "logs.json", "shell_history");

  /**
   * The paths to hide.
   *
   * @param existing what the snapshot has seen
   * @param ofSubagents the place in each session's folder, whether or not it exists
   */
  public record Found(List<Path> existing, List<Path> ofSubagents) {}

  private final FilesystemSnapshot snapshot;

  public Transcripts(FilesystemSnapshot snapshot) {
    this.snapshot = snapshot;
  }

  /** Claude Code's folders for projects other than these are taken whole. */
  public Found find(List<Path> own) {
    PathTemplates places = new PathTemplates(snapshot);
    List<String> ownNames = own.stream().map(Transcripts::folderNameOf).toList();
    List<Path> found = new ArrayList<>();
    List<Path> ofSubagents = new ArrayList<>();
    for (Path project : places.findMatches("$CLAUDE_CONFIG_DIR/projects/*")) {
      // The agent may have been started in a subfolder.
      if (ownNames.stream().noneMatch(name -> (nameOf(project) + "-").startsWith(name + "-"))) {
        found.add(project);
        continue;
      }
      for (Path entry : entriesOf(project, name -> true)) {
        if (nameOf(entry).contains(".json")) {
          found.add(entry);
        } else if (!entry.endsWith("memory")
            && snapshot.isDirectory(snapshot.resolve(entry).target())) {
          ofSubagents.add(entry.resolve("subagents"));
        }
      }
    }
    for (String folder : List.of("~/.gemini/tmp/*", "$GEMINI_CLI_HOME/.gemini/tmp/*")) {
      for (Path project : places.findMatches(folder)) {
        found.addAll(
            entriesOf(project, name -> GEMINI.contains(name) || name.startsWith("checkpoint-")));
      }
    }
    return new Found(found, ofSubagents);
  }

  private Set<Path> entriesOf(Path folder, Predicate<String> wanted) {
    return snapshot.matchesIn(snapshot.resolve(folder).target(), path -> wanted.test(nameOf(path)));
  }

  private static String folderNameOf(Path project) {
    String name = OsText.of(project).replaceAll("[^A-Za-z0-9]", "-");
    return name.substring(0, Math.min(name.length(), MAX_PROJECT_NAME));
  }

  private static String nameOf(Path path) {
    return OsText.of(path.getFileName());
  }
}
