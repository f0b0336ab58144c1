package dev.plinth.profiles.files;

import dev.plinth.profiles.OsText;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where the workspace's repository keeps its data, its config and its hooks. */
final class GitPlaces {
  /** Git's own limit on nested includes. */
  private static final int DEEPEST_INCLUDE = 10;

  final Set<Path> directories = new LinkedHashSet<>();
  final Set<Path> configs = new LinkedHashSet<>();
  final Set<Path> hooks = new LinkedHashSet<>();

  private final Survey survey;
  private final Places places;
  private Path top;

  GitPlaces(Survey survey, Path workspace) {
    this.survey = survey;
    places = new Places(survey);
    top = workspace;
    for (Path at = workspace; at != null && directories.isEmpty(); at = at.getParent()) {
      Path dotGit = survey.resolve(at.resolve(".git")).target();
      if (survey.exists(dotGit)) {
        top = at;
        addRepository(survey.isDirectory(dotGit) ? dotGit : pointedTo(dotGit, "gitdir:", at));
      }
    }
    for (Path directory : directories) {
      addConfig(directory.resolve("config"), 0);
      addConfig(directory.resolve("config.worktree"), 0);
    }
    for (String config : FloorLists.GIT_CONFIGS) {
      places.findEvery(config).forEach(file -> addConfig(file, 0));
    }
  }

  private void addRepository(@Nullable Path directory) {
    if (directory != null) {
      directories.add(directory);
      Path common = pointedTo(directory.resolve("commondir"), "", directory);
      if (common != null) {
        directories.add(common);
      }
    }
  }

  private @Nullable Path pointedTo(Path file, String prefix, Path base) {
    String text = survey.read(file).orElse("");
    return text.startsWith(prefix) ? locate(text.substring(prefix.length()).strip(), base) : null;
  }

  /** Follows every include, whatever its condition: a command could make the condition true. */
  private void addConfig(Path file, int depth) {
    if (depth > DEEPEST_INCLUDE || !configs.add(file)) {
      return;
    }
    for (GitConfig.Entry entry : GitConfig.parse(survey.read(file).orElse(""))) {
      switch (entry.section() + "." + entry.name()) {
        case "include.path", "includeif.path" ->
            Optional.ofNullable(locate(entry.value(), Objects.requireNonNull(file.getParent())))
                .ifPresent(included -> addConfig(included, depth + 1));
        case "core.hookspath", "init.templatedir" ->
            Optional.ofNullable(locate(entry.value(), top)).ifPresent(hooks::add);
        default -> {}
      }
    }
  }

  private @Nullable Path locate(String value, Path base) {
    try {
      if (value.isEmpty()) {
        return null;
      }
      return value.startsWith("~/") ? places.find(value) : base.resolve(OsText.path(value));
    } catch (InvalidPathException e) {
      return null;
    }
  }
}
