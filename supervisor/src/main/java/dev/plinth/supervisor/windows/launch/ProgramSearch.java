package dev.plinth.supervisor.windows.launch;

import dev.plinth.supervisor.windows.paths.Location;
import dev.plinth.supervisor.windows.paths.PathSyntax;
import dev.plinth.supervisor.windows.paths.WindowsPaths;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Looks for a program as Windows' shells do. */
public record ProgramSearch(WindowsPaths paths, Variables variables, String directory) {
  /** What can be started without asking the registry for a file's handler. */
  public static final List<String> STARTABLE = List.of(".com", ".exe", ".bat", ".cmd");

  /** A program's name as rules and catalogues spell it: no folder, ending or capitals. */
  public static String plainName(String word) {
    return PathSyntax.nameOf(word)
        .toLowerCase(Locale.ROOT)
        .replaceFirst("^[a-z]:", "")
        .replaceFirst("(\\.(com|exe|bat|cmd|ps1))?[. ]*$", "");
  }

  /** Whether the word names a file, so that no search takes place. */
  public static boolean isPath(String word) {
    return word.chars().anyMatch(c -> "\\/:".indexOf(c) >= 0);
  }

  /** The first match on PATH, or the file that a word with a folder names. */
  public @Nullable String find(String word, List<String> endings) {
    for (String folder : isPath(word) ? List.of("") : variables.list("PATH", "")) {
      String found = withEnding(folder.isEmpty() ? word : folder + '\\' + word, endings);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  /** The file with the stem's own ending, or else with the first of the endings that exists. */
  public @Nullable String withEnding(String stem, List<String> endings) {
    Location named = PathSyntax.parse(stem, directory);
    String lower = named.path().toLowerCase(Locale.ROOT);
    if (endings.stream().anyMatch(ending -> lower.endsWith(ending.toLowerCase(Locale.ROOT)))
        && mayExist(named.path())) {
      return named.path();
    }
    return endings.stream()
        .map(ending -> named.path() + ending)
        .filter(this::exists)
        .findFirst()
        .orElse(null);
  }

  private boolean exists(String path) {
    WindowsPaths.Resolved resolved = paths.resolve(path, directory);
    // A Store application's alias and a link of an unknown kind are there, though unreadable.
    return resolved.exists()
        || (resolved.location() instanceof Location.Unknown
            && resolved.ways().stream().anyMatch(path::equalsIgnoreCase));
  }

  /** A file on another machine is not looked at. Starting it will tell. */
  private boolean mayExist(String path) {
    return exists(path) || PathSyntax.parse(path, directory) instanceof Location.Remote;
  }
}
