package dev.plinth.supervisor.base.windows;

import dev.plinth.profiles.rules.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for a program as Windows' shells do. */
public record ProgramSearch(WindowsPaths paths, WindowsVariables variables, String directory) {
  /** What can be started without asking the registry for a file's handler. */
  public static final List<String> STARTABLE = List.of(".com", ".exe", ".bat", ".cmd");

  /** A program's name as rules and catalogues spell it: no folder, ending or capitals. */
  public static String plainName(String word) {
    return Words.programName(
        word.replaceFirst("^[A-Za-z]:", "").replaceFirst("(?i)(\\.com)?[. ]{0,255}$", ""));
  }

  /** Whether the word names a file, so that no search takes place. */
  public static boolean isPath(String word) {
    return word.chars().anyMatch(c -> "\\/:".indexOf(c) >= 0);
  }

  /** The endings that cmd or PowerShell try. */
  public List<String> shellEndings() {
    return Stream.of(
            List.of(".ps1"),
            variables.list("PATHEXT", ".com;.exe;.bat;.cmd;.vbs;.js;.ws;.msc"),
            STARTABLE)
        .flatMap(List::stream)
        .toList();
  }

  /** The first match on PATH, or the file that a word with a folder names. */
  public @Nullable String find(String word, List<String> endings) {
    if (isPath(word)) {
      // A file on another machine is not looked at. Starting it will tell.
      return candidates(word, endings)
          .filter(path -> path.startsWith("\\") || exists(path))
          .findFirst()
          .orElse(null);
    }
    // A share on PATH is the person's own choice.
    return variables.list("PATH", "").stream()
        .flatMap(folder -> candidates(folder + '\\' + word, endings))
        .filter(path -> path.startsWith("\\") ? Files.exists(Path.of(path)) : exists(path))
        .findFirst()
        .orElse(null);
  }

  /** Whether cmd, which looks in the current folder first, might find the word there. */
  public boolean mayBeHere(String word) {
    return candidates(word, shellEndings())
        .map(path -> paths.resolve(path, directory))
        .anyMatch(
            resolved ->
                resolved.exists() || !(resolved.location() instanceof WindowsLocation.Local));
  }

  /** The name itself if it has one of the endings, then the name with each of them. */
  private Stream<String> candidates(String stem, List<String> endings) {
    WindowsLocation named = PathSyntax.parse(stem, directory);
    if (named instanceof WindowsLocation.Unknown || named instanceof WindowsLocation.Device) {
      return Stream.of();
    }
    String path = named.path();
    boolean complete =
        endings.stream()
            .anyMatch(
                ending ->
                    path.regionMatches(
                        true, path.length() - ending.length(), ending, 0, ending.length()));
    return Stream.concat(
        complete ? Stream.of(path) : Stream.of(), endings.stream().map(ending -> path + ending));
  }

  private boolean exists(String path) {
    return paths.resolve(path, directory).exists();
  }
}
