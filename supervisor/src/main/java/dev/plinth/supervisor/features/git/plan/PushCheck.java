package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.workspace.repository.OwnershipRecord;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Judges a push by the list of refs that git gives its pre-push hook, before anything is sent. */
public final class PushCheck {
  private final List<Consumer<OwnershipRecord>> notes = new CopyOnWriteArrayList<>();

  private final List<Pushed> pushed = new CopyOnWriteArrayList<>();

  /** An id of zeros says that the ref was deleted. */
  public record Pushed(String remote, String ref, String id) {}

  /** Each line is "local-ref local-id remote-ref remote-id". Refuses without approval. */
  public void judge(GitInvocation invocation, GitPlan plan, String remote, String lines) {
    GitPlan pushing = new GitPlan(plan.arguments);
    HistoryPlanner history =
        new HistoryPlanner(invocation, pushing, OwnershipRecord.in(invocation.repository()));
    for (String line : lines.lines().toList()) {
      // The local side is the command's own text, and may hold spaces.
      List<String> fields = List.of(line.split(" ", -1));
      List<String> last = fields.subList(fields.size() - 3, fields.size());
      judgeRef(history, remote, fields.get(0), last.get(0), last.get(1), last.get(2));
      pushed.add(new Pushed(remote, last.get(1), last.get(0)));
    }
    if (!plan.arguments.has("--dry-run")) {
      GitApproval.obtain(invocation, pushing.needs, false);
    } else {
      notes.clear();
      pushed.clear();
    }
  }

  /** Records the branches that a successful push has made or moved as Plinth's own. */
  public void note(OwnershipRecord made) {
    notes.forEach(note -> note.accept(made));
  }

  private void judgeRef(
      HistoryPlanner history,
      String remote,
      String source,
      String id,
      String ref,
      String remoteId) {
    GitPlan plan = history.plan();
    String branch =
        ref.startsWith(HistoryPlanner.HEADS) ? ref.substring(HistoryPlanner.HEADS.length()) : null;
    String local =
        source.equals("HEAD")
            ? history.current()
            : source.replaceFirst("^" + HistoryPlanner.HEADS, "");
    boolean ownSource = local != null && history.made().branch(local);
    boolean ownTarget = isNull(remoteId) || history.made().pushed(remote, ref, remoteId);
    if (isNull(id)) {
      plan.need(GitAction.DELETE_BRANCH, "delete " + ref + " on " + remote);
    } else if (plan.arguments.has("--force-with-lease") && !history.mayRewrite(branch)) {
      plan.need(GitAction.FORCE_PUSH, "force-push to " + ref + " on " + remote);
    } else if (branch == null || branch.equalsIgnoreCase("HEAD")) {
      // Git would record a branch of that name as the remote's default one.

      plan.need(GitAction.PUSH_TO_OTHERS, "publish " + ref + " on " + remote);
    } else if (history.isDefault(branch)) {
      String what = "push to the default branch " + branch + " on " + remote;
      if (!history.policy().pushes(branch)) {
        plan.need(GitAction.PUSH_TO_OTHERS, what);
      } else if (changesProtectedFiles(history, remoteId, id)) {
        plan.need(GitAction.PUSH_TO_OTHERS, what + ", with changes to protected files");
      }
    } else if (history.policy().pushes(branch) || history.mayRewrite(branch)) {
      if (ownSource && ownTarget) {
        notes.add(made -> made.notePush(remote, ref, id));
      }
    } else if (ownSource && ownTarget) {
      plan.need(GitAction.MAKE_OR_PUSH_OWN_BRANCH, "push " + branch + " to " + remote);
      notes.add(made -> made.notePush(remote, ref, id));
    } else {
      plan.need(
          GitAction.PUSH_TO_OTHERS, "push to someone else's branch " + branch + " on " + remote);
    }
  }

  /** What is on the default branch may later be pulled onto the floor. */
  private static boolean changesProtectedFiles(HistoryPlanner history, String old, String id) {
    WorkTree tree = new WorkTree(history.invocation(), history.plan());
    if (isNull(old)) {
      return true;
    }
    List<String> names = tree.differing(old, id);
    // The push may come from a worktree in which the floor spares these names.
    Path workspace = history.invocation().call().admitted().workspace();
    List<String> inWorkspace = names.stream().map(it -> OsText.of(workspace) + "/" + it).toList();
    return !tree.blockedAmong(Lists.concat(names, inWorkspace)).isEmpty();
  }

  /** Each ref that was to be pushed, with its remote and its new id. */
  public List<Pushed> pushed() {
    return List.copyOf(pushed);
  }

  private static boolean isNull(String id) {
    return id.matches("0+");
  }
}
