package dev.plinth.supervisor.features.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A git line is refused, or written out in a form that the gate itself reads the same way. */
public final class GitArgumentsFuzzer {
  private GitArgumentsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = OsText.decode(input);
    // No argument of a process can hold a NUL.
    List<String> words = List.of(text.replace('\0', ' ').split(" ", -1));
    GitArguments arguments;
    try {
      GitLine line = GitLine.parse(Path.of("/work"), Map.of(), words);
      if (line.onlyReads()) {
        return;
      }
      arguments = line.arguments();
    } catch (GitDenied refused) {
      return;
    }
    assertThat(GitLine.parse(Path.of("/work"), Map.of(), arguments.words()).arguments())
        .isEqualTo(arguments);
  }
}
