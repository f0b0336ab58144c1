package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.sandbox.FileChange.Kind;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Git applies a patch by removing the file and making it again. This shows a watcher the edit that
 * it is, so that it needs no approval to delete and the file stays its author's. A patch that is
 * swapped meanwhile can at worst remove a file that it could have emptied.
 */
public final class PatchEdits implements ChangeWatcher {
  private final ChangeWatcher watcher;
  private final Set<String> edited;
  private final Set<String> removed = ConcurrentHashMap.newKeySet();

  private PatchEdits(ChangeWatcher watcher, Set<String> edited) {
    this.watcher = watcher;
    this.edited = edited;
  }

  /** The watchers for a run of git apply that edits these files. */
  public static List<ChangeWatcher> around(List<ChangeWatcher> watchers, Set<String> edited) {
    return watchers.stream().<ChangeWatcher>map(it -> new PatchEdits(it, edited)).toList();
  }

  /** None if the patch cannot be read beforehand, which leaves each removal a deletion. */
  public static Set<String> editedBy(GitInvocation invocation, GitArguments arguments) {
    if (arguments.has("--cached", "--check")
        || arguments.all().isEmpty()
        || !arguments.all().stream().map(invocation::resolve).allMatch(Files::isRegularFile)) {
      return Set.of();
    }
    GitArguments dryRun = arguments.without("--apply", "--stat", "--numstat", "--summary");
    try {
      String notEdits = invocation.query().require(dryRun.with("--summary").words());
      return invocation.query().list("\0", dryRun.with("--numstat").with("-z").words()).stream()
          .map(line -> line.replaceFirst("^\\S+\t\\S+\t", ""))
          .filter(name -> !notEdits.contains(" " + name + "\n"))
          .map(name -> invocation.repository().root().resolve(OsText.path(name)))
          .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
          .map(OsText::of)
          .collect(Collectors.toSet());
    } catch (GitDenied unreadable) {
      return Set.of();
    }
  }

  @Override
  public Review review(FileChange change) {
    return watcher.review(asEdit(change));
  }

  @Override
  public @Nullable Denial refuseLink(String path, String text) {
    return watcher.refuseLink(path, text);
  }

  @Override
  public void before(FileChange change) {
    watcher.before(asEdit(change));
  }

  @Override
  public void after(FileChange change) {
    if (isRemoval(change)) {
      removed.add(change.path());
    } else {
      watcher.after(asEdit(change));
      removed.remove(change.path());
    }
  }

  private boolean isRemoval(FileChange change) {
    return change.kind() == Kind.DELETE && !change.directory() && edited.contains(change.path());
  }

  private FileChange asEdit(FileChange change) {
    boolean remakes =
        change.kind() == Kind.CREATE && !change.directory() && removed.contains(change.path());
    return remakes || isRemoval(change)
        ? new FileChange(Kind.WRITE, change.path(), null, false)
        : change;
  }
}
