package dev.plinth.supervisor.git;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Finds a repository's hooks. */
final class Hooks {
  static final String PRE_PUSH = "pre-push";
  static final String REFERENCE_TRANSACTION = "reference-transaction";
  static final Set<String> EDITING = Set.of("prepare-commit-msg", "commit-msg");
  private static final List<String> NAMES =
      Words.split(
          "pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit pre-rebase"
              + " post-checkout post-merge pre-push post-rewrite post-index-change"
              + " reference-transaction pre-receive update proc-receive post-receive post-update"
              + " push-to-checkout");

  private Hooks() {}

  static Path directory(Scene scene) {
    String configured = scene.config().last("core.hookspath");
    return configured == null
        ? scene.repository().commonDirectory().resolve("hooks")
        : scene.gate().expand(scene.repository().root(), configured.isEmpty() ? "/" : configured);
  }

  /** Only these get a trampoline, since each one costs a round trip. */
  static List<String> present(Scene scene) {
    Path directory = directory(scene);
    return NAMES.stream().filter(name -> Files.isExecutable(directory.resolve(name))).toList();
  }
}
