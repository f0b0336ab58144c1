package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.OsText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Git's plumbing with the person's own rights, for undo. It starts nothing that the repository's
 * config names. A failure is an {@link UnreadableRepositoryException}.
 */
public final class Plumbing {
  private Plumbing() {}

  /** What a subcommand prints. It must be one that neither writes nor looks at working files. */
  public static String read(Repository repository, String... arguments) {
    return ReadOnlyGit.run(repository, output -> OsText.decode(output.readAllBytes()), arguments);
  }

  /** Changes refs or the index. Hooks and filters are off: writing the index can run either. */
  public static void write(Repository repository, String input, String... arguments) {
    List<String> settings = new ArrayList<>(List.of("core.hooksPath", "/dev/null"));
    for (String key : read(repository, "config", "--list", "--name-only", "-z").split("\0", -1)) {
      if (key.matches("(?s)filter\\..*\\.(clean|smudge|process|required)|hook\\..*\\.event")) {
        settings.addAll(List.of(key, ""));
      }
    }
    Map<String, String> variables = new HashMap<>();
    variables.put("GIT_CONFIG_COUNT", String.valueOf(settings.size() / 2));
    for (int i = 0; i < settings.size(); i += 2) {
      variables.put("GIT_CONFIG_KEY_" + i / 2, settings.get(i));
      variables.put("GIT_CONFIG_VALUE_" + i / 2, settings.get(i + 1));
    }
    ReadOnlyGit.run(
        repository,
        new ReadOnlyGit.Input(variables, input),
        output -> output.readAllBytes(),
        arguments);
  }
}
