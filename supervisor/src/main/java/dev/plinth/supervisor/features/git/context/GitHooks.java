package dev.plinth.supervisor.features.git.context;

import dev.plinth.profiles.rules.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Finds a repository's hooks. */
public final class GitHooks {
  public static final String PRE_PUSH = "pre-push";
  public static final String REFERENCE_TRANSACTION = "reference-transaction";
  public static final Set<String> EDITING = Set.of("prepare-commit-msg", "commit-msg");
  private static final List<String> NAMES =
      Words.splitEscaped(
          "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit pre-rebase"
              + " post-checkout post-merge pre-push post-rewrite post-index-change"
              + " reference-transaction pre-receive update proc-receive post-receive post-update"
              + " push-to-checkout");

  private GitHooks() {}

  public static Path directory(GitInvocation invocation) {
    String configured = invocation.config().last("core.hookspath");
    return configured == null
        ? invocation.repository().commonDirectory().resolve("hooks")
        : invocation
            .call()
            .expand(invocation.repository().root(), configured.isEmpty() ? "/" : configured);
  }

  /** Only these get a trampoline, since each one costs a round trip. */
  public static List<String> present(GitInvocation invocation) {
    Path directory = directory(invocation);
    return NAMES.stream().filter(name -> Files.isExecutable(directory.resolve(name))).toList();
  }
}
