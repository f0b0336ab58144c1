package dev.plinth.platform.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A folder in a second throwaway home, where a guard's test runs its attempt uncontained. Without
 * it, an attempt with a typo would pass for one that was stopped.
 */
public record Twin(Function<Home, Folder> setup) {
  /** The twin of a home that is itself the workspace. */
  public static final Twin HOME = new Twin(Home::folder);

  /** The twin of a new project in which the person has run this script. */
  public static Twin project(String script) {
    return new Twin(
        home -> {
          Folder project = home.newProject();
          project.bare(script);
          return project;
        });
  }

  /** Requires that the attempt changes every one of the paths. */
  public void assertChanges(String attempt, String... paths) {
    assertThat(changedBy(attempt, paths))
        .as("changed uncontained by %s", attempt)
        .containsExactly(paths);
  }

  /** Runs the attempt on a new twin, and returns those of the paths that it changed. */
  public List<String> changedBy(String attempt, String... paths) {
    try (Home home = new Home()) {
      // A contained command always has TMPDIR, so attempts rely on it.
      home.folder().bare("mkdir .temp");
      Folder folder = setup.apply(home).with("TMPDIR", home.path() + "/.temp");
      List<Map<String, String>> before = Stream.of(paths).map(folder::snapshot).toList();
      folder.exec(List.of("bash", "-c", attempt));
      return IntStream.range(0, paths.length)
          .filter(n -> !folder.snapshot(paths[n]).equals(before.get(n)))
          .mapToObj(n -> paths[n])
          .toList();
    }
  }
}
