package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.GitDataWrites.SettingsTrees;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.AdmittedCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The agents' and editors' settings that come and go with a whole working tree. A command can
 * commit any settings that it likes, so this never holds for a tree that an agent would load them
 * from.
 */
public final class TrackedSettings {
  private TrackedSettings() {}

  /** Must be called before git starts. */
  public static SettingsTrees of(AdmittedCall call, GitPlan plan) {
    String name = plan.arguments.name();
    boolean removes = name.equals("worktree.remove");
    boolean makes = name.matches("clone|worktree\\.add|submodule\\.update");
    List<Path> trees =
        plan.trees.stream()
            .filter(tree -> (removes || (makes && isEmpty(tree))) && holdsNoAgent(call, tree))
            .toList();
    return new SettingsTrees(trees, removes);
  }

  /** Whether the tree is neither the folder where an agent works or was started, nor above it. */
  public static boolean holdsNoAgent(AdmittedCall call, Path tree) {
    return Stream.concat(
            Stream.of(call.workspace(), LinkResolver.resolve(call.directory())),
            call.files().starts().stream().map(OsText::path))
        .noneMatch(folder -> folder.startsWith(tree));
  }

  public static boolean isEmpty(Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.findAny().isEmpty();
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }
}
