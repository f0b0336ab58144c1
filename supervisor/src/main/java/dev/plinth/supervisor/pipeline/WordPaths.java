package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.pipeline.bash.CommandReader;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the words of a call into paths, and knows which places are a command's own. */
final class WordPaths {
  private static final int MAX_LISTED = 20_000;
  private static final List<String> STREAMS =
      List.of(
          "/dev/null",
          "/dev/zero",
          "/dev/full",
          "/dev/random",
          "/dev/urandom",
          "/dev/tty",
          "/dev/std*",
          "/dev/fd/*",
          "/dev/pts/*",
          "/dev/tcp/*",
          "/dev/udp/*",
          "/proc/self/*");

  private final CommandReader reader;
  private final DecisionContext context;
  private int listed;

  WordPaths(CommandReader reader, DecisionContext context) {
    this.reader = reader;
    this.context = context;
  }

  DecisionContext context() {
    return context;
  }

  @Nullable Path locate(String word, Path directory, boolean follow) {
    return reader.locate(word, directory, follow);
  }

  /** The names that a word stands for; null if that cannot be known. */
  @Nullable List<String> names(Word word, @Nullable Path directory) {
    if (!word.isFixed() || (directory == null && !word.text().startsWith("/"))) {
      return null;
    }
    if (word.isLiteral()) {
      return List.of(word.text());
    }
    List<String> names = List.of("");
    String[] parts = word.text().split("/", -1);
    for (int i = 0; i < parts.length; i++) {
      List<String> longer = new ArrayList<>();
      for (String start : names) {
        List<String> found = matching(start, parts[i], orWorkspace(directory));
        if (found == null) {
          return null;
        }
        for (String name : found) {
          longer.add(start + name + (i + 1 < parts.length ? "/" : ""));
        }
      }
      names = longer;
    }
    // A pattern that matches nothing is passed on as it is.
    return listed > MAX_LISTED ? null : names.isEmpty() ? List.of(word.text()) : names;
  }

  /** Null if the folder could not be listed. */
  private @Nullable List<String> matching(String folder, String part, Path directory) {
    if (part.chars().noneMatch(c -> c == '*' || c == '?' || c == '[')) {
      return List.of(part);
    }
    // A bracket expression is taken for any one character, which errs towards more files.
    String pattern = part.replaceAll("\\[[!^]?+[^]\\[]{1,40}]", "?");
    int open = pattern.indexOf('[');
    if (open >= 0 && open < pattern.lastIndexOf(']')) {
      // Such as [[:alpha:]], whose end is not the first closing bracket.
      pattern = pattern.substring(0, open) + "*" + pattern.substring(pattern.lastIndexOf(']') + 1);
    }
    Path place = reader.locate(folder + ".", directory, true);
    List<String> names = new ArrayList<>();
    if (place == null || isScratch(place)) {
      return names;
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(place)) {
      for (Path entry : entries) {
        String name = OsText.of(entry.getFileName());
        if (++listed > MAX_LISTED) {
          break;
        } else if (Glob.matchesName(pattern, name)
            && (!name.startsWith(".") || part.startsWith("."))) {
          names.add(name);
        }
      }
    } catch (NoSuchFileException | NotDirectoryException | AccessDeniedException e) {
      // The shell finds nothing there either.
      return List.of();
    } catch (IOException | DirectoryIteratorException e) {
      return Files.isDirectory(place) ? null : List.of();
    }
    Collections.sort(names);
    return names;
  }

  Path orWorkspace(@Nullable Path directory) {
    return directory == null ? context.workspace() : directory;
  }

  /** Whether a command that names this path reaches only its private temp, or a stream. */
  boolean isScratch(Path path) {
    String text = OsText.of(path);
    if (text.startsWith("/dev/") || text.startsWith("/proc/")) {
      if (STREAMS.stream().anyMatch(stream -> Glob.matches(stream, text))) {
        return true;
      }
    }
    String temp = TempFolders.rootOf(text);
    return temp != null
        && context.host().contained()
        && context.files().zoneOf(text) == Zone.OUTSIDE
        && !(OsText.of(context.home()).startsWith(temp + "/") && path.startsWith(context.home()))
        && (text.equals(temp) || !context.workspace().startsWith(path));
  }

  /** On a host without containment, temp is the real one: writable, but nobody's own. */
  boolean isTemp(String path) {
    return TempFolders.contain(path)
        && !TempFolders.ROOTS.contains(path)
        && context.files().zoneOf(path) == Zone.OUTSIDE
        && !OsText.path(path).startsWith(context.home());
  }

  /** Whether it may be one of the session's own in /var/tmp, which only the broker can tell. */
  boolean mayBeOwnInVarTmp(Path path) {
    if (!Set.of("full", "landlock").contains(context.host().tier())
        || !path.startsWith("/var/tmp")
        || path.getNameCount() < 3) {
      return false;
    }
    Path top = Path.of("/var/tmp").resolve(path.getName(2));
    return context.files().zoneOf(OsText.of(path)) == Zone.OUTSIDE
        && !context.home().startsWith(top)
        && !context.workspace().startsWith(top);
  }
}
