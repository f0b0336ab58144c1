package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.git.context.CallPaths;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.DefaultBranches;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import dev.plinth.supervisor.workspace.repository.Repository;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which protected files git may bring into the person's working tree: those that are exactly as on
 * the default branch of a remote that the person configured, and those that such a file replaced.
 */
public record UpstreamFiles(GitInvocation invocation, GitPlan plan) {
  /** Stands for the blob of a file that is not there. */
  public static final String ABSENT = "-";

  private static final int MAX_STEPS_BACK = 32;
  private static final Set<String> RULES = Set.of("floor.nest", "floor.profile");

  /** Adds the file to the plan, if it may become what the commit has. */
  boolean admit(Path file, Denial denial, String commit) {
    Repository repository = invocation.repository();
    FileRules files = invocation.call().admitted().files();
    String head = repository.idOf("HEAD");
    if (!RULES.contains(denial.rule())
        || head == null
        || !invocation.call().hasBroker()
        || !file.startsWith(invocation.call().admitted().workspace())
        || file.startsWith(invocation.call().nest().home().resolve(".plinth"))
        || !LinkResolver.resolve(file).equals(file)
        || OsText.of(repository.root().relativize(file))
            .matches("(?is)(.*/)?\\.(git|hg|jj|svn)(/.*)?")
        || files.judgeRead(OsText.of(file)) != null
        || files.layout().substitutes().containsKey(OsText.of(file))) {
      return false;
    }
    try {
      OwnershipRecord made = OwnershipRecord.in(repository);
      Repository.Version version = repository.versionIn(commit, file);
      Set<String> upstream = new HashSet<>();
      defaultTips(made).forEach(tip -> upstream.add(blobOf(repository.versionIn(tip, file))));
      String now = Files.exists(file) ? repository.blobId(file) : ABSENT;
      boolean clean =
          now.equals(blobOf(repository.versionIn(head, file))) || upstream.contains(now);
      boolean admitted =
          clean
              && (version == null || version.mode().startsWith("100"))
              && (upstream.contains(blobOf(version))
                  || cameBefore(made, file, now, blobOf(version)));
      if (admitted) {
        plan.protectedFiles.put(file, Optional.ofNullable(version));
      }
      return admitted;
    } catch (IOException | UnreadableRepositoryException e) {
      return false;
    }
  }

  public static String blobOf(Repository.@Nullable Version version) {
    return version == null ? ABSENT : version.blob();
  }

  private static boolean cameBefore(OwnershipRecord made, Path file, String now, String wanted) {
    String earlier = now;
    for (int step = 0;
        step < MAX_STEPS_BACK && earlier != null && !earlier.equals(wanted);
        step++) {
      earlier = made.replacedBy(file, earlier);
    }
    return wanted.equals(earlier);
  }

  /** Only a fetch from that very remote, or an approved push to it, moves these refs. */
  private List<String> defaultTips(OwnershipRecord made) {
    Repository repository = invocation.repository();
    List<String> tips = new ArrayList<>();
    for (String remote : RemotePlanner.names(invocation.config())) {
      if (made.repository() || made.remote(remote) || isCommandsOwn(remote)) {
        continue;
      }
      String known = repository.defaultBranchOf(remote);
      (known == null ? DefaultBranches.USUAL.stream().sorted() : Stream.of(known))
          .map(branch -> repository.idOf("refs/remotes/" + remote + "/" + branch))
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(tips::add);
    }
    return tips;
  }

  /** Whether the remote is a folder in which commands can put a repository of their own. */
  private boolean isCommandsOwn(String remote) {
    String url = invocation.config().last("remote." + remote + ".url", "");
    if (url.matches("(?!file:)[^/]+:.*")) {
      return false;
    }
    Path place =
        invocation.call().expand(invocation.repository().root(), url.replaceFirst("^file://", ""));
    CallPaths paths = invocation.call().paths();
    return paths.isCommandControlled(place) || paths.isGuarded(LinkResolver.resolve(place));
  }
}
