package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a policy needs besides the file and network rules. Paths are resolved.
 *
 * @param readable what stays readable in a hidden folder, if the file rules agree
 * @param terminal the device of the command's own terminal
 * @param gate the git gate's socket
 * @param hostPorts the ports in use, if the command may listen on and reach all others
 * @param marks names by which the command's processes are found
 * @param tag ends the log message of each refusal
 */
record PolicyInputs(
    String workspace,
    List<String> readable,
    @Nullable String temp,
    @Nullable String terminal,
    @Nullable String gate,
    @Nullable Set<Integer> hostPorts,
    FloorSurvey survey,
    List<String> marks,
    String tag) {

  /** What commands may read of the nest. */
  static List<String> openInNest(Path home) throws IOException {
    Path nest = new Nest(home.toRealPath()).root();
    Path real = Files.exists(nest) ? nest.toRealPath() : nest;
    return Stream.of("scratch", "config.toml", "profiles")
        .map(real::resolve)
        .map(OsText::of)
        .toList();
  }
}
