package dev.plinth.profiles.files;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.AgentState;
import dev.plinth.profiles.floor.DenialReason;
import dev.plinth.profiles.floor.GateException;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.profiles.floor.TrustedProgram;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A file policy as lists of resolved absolute paths, which need not exist. Each covers its tree.
 *
 * @param writable the workspace and granted roots; empty when nothing but temp may change
 * @param caches writable roots that {@code floorNames} spares
 * @param floorPaths the floor's by-path entries, with the rule of each
 * @param floorNames names that are on the floor at any depth
 * @param readable where reads are allowed: the root directory, unless the profile limits them
 * @param hidden paths that must not be read, wherever they lie
 * @param hiddenNames globs for file names that are hidden at any depth of the workspace
 * @param substitutes hidden files, each with the token-free text that is read in its place
 */
public record FileLayout(
    List<String> writable,
    List<String> caches,
    Map<String, String> floorPaths,
    List<String> floorNames,
    List<String> readable,
    List<String> hidden,
    List<String> hiddenNames,
    Map<String, String> substitutes) {

  /** The same with the git gate's places open, as nearly as lists can say it. */
  FileLayout with(GateException gate, Predicate<String> unreadable) {
    Map<String, String> floor = new LinkedHashMap<>(floorPaths);
    if (gate instanceof GitDataWrites git) {
      // A config that holds a token stays closed: replacing it would uncover it for commands.
      floor
          .keySet()
          .removeIf(
              path ->
                  path.endsWith("/config") && git.covers(path) && !substitutes.containsKey(path));
      git.closedInside().forEach(path -> floor.put(OsText.of(path), DenialReason.VCS.rule()));
    }
    if (gate instanceof TrustedProgram) {
      return new FileLayout(
          plus(writable, gate),
          caches,
          floor,
          floorNames,
          List.of("/"),
          List.of(),
          List.of(),
          Map.of());
    }
    Map<String, String> texts = new LinkedHashMap<>(substitutes);
    texts.keySet().removeIf(unreadable.or(gate::reveals));
    List<String> stillHidden = hidden.stream().filter(path -> !gate.reveals(path)).toList();
    return new FileLayout(
        plus(writable, gate),
        caches,
        floor,
        floorNames,
        gate instanceof AgentState state && !readable.contains("/")
            ? Stream.concat(
                    plus(readable, gate).stream(), state.readable().stream().map(OsText::of))
                .toList()
            : plus(readable, gate),
        stillHidden,
        hiddenNames,
        texts);
  }

  private static List<String> plus(List<String> paths, GateException gate) {
    return Stream.concat(paths.stream(), gate.places().stream().map(OsText::of)).toList();
  }
}
