package dev.plinth.profiles.files;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A CI runner's temp folder, where earlier steps leave scripts, keys and exported secrets. */
public final class RunnerTemp {
  public static final String VARIABLE = "RUNNER_TEMP";

  /** As an entry of {@code filesystem.hide}, it spares what the step needs. */
  static final String ENTRY = "$" + VARIABLE;

  private final FilesystemSnapshot snapshot;
  private final PathTemplates places;
  private final Profile profile;

  RunnerTemp(FilesystemSnapshot snapshot, Profile profile) {
    this.snapshot = snapshot;
    this.profile = profile;
    places = new PathTemplates(snapshot);
  }

  public static boolean isHiddenBy(Profile profile) {
    return profile.texts(Key.HIDE).contains(ENTRY);
  }

  /** All that is in the folder, but for what is needed, what the profile names, and tools. */
  List<Path> hiddenEntries(Collection<Path> needed) {
    List<Path> hidden = new ArrayList<>();
    for (Path temp : resolved(List.of(ENTRY))) {
      List<Path> open = new ArrayList<>(resolved(profile.texts(Key.WRITE)));
      open.addAll(resolved(List.of("~", ".", "$GITHUB_EVENT_PATH")));
      needed.forEach(path -> open.add(snapshot.resolve(path).target()));
      // Setup actions unpack a tool into a folder of its own, with its libraries beside its bin.
      for (Path tool : resolved(List.of("$PATH", "$JAVA_HOME"))) {
        if (tool.equals(temp)) {
          open.addAll(snapshot.matchesIn(temp, RunnerTemp::isProgram));
        } else if (tool.startsWith(temp)) {
          open.add(temp.resolve(tool.getName(temp.getNameCount())));
        }
      }
      open.removeIf(temp::startsWith);
      open.addAll(resolved(profile.texts(Key.UNHIDE)));
      collect(temp, open, hidden);
    }
    return hidden;
  }

  private void collect(Path folder, List<Path> open, List<Path> hidden) {
    // Hiding a link would hide its target, which may be any program of the system's.
    for (Path entry : snapshot.matchesIn(folder, path -> !Files.isSymbolicLink(path))) {
      if (open.stream().anyMatch(entry::startsWith)) {
        continue;
      }
      if (open.stream().anyMatch(path -> path.startsWith(entry))) {
        collect(entry, open, hidden);
      } else {
        hidden.add(entry);
      }
    }
  }

  private static boolean isProgram(Path path) {
    return Files.isRegularFile(path) && Files.isExecutable(path);
  }

  private List<Path> resolved(List<String> entries) {
    Stream<Path> listed = entries.stream().flatMap(entry -> places.findEvery(entry).stream());
    return listed.map(path -> snapshot.resolve(path).target()).toList();
  }
}
