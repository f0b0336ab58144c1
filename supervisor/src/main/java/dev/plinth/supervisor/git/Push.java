package dev.plinth.supervisor.git;

import dev.plinth.supervisor.repository.Made;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Judges a push by the list of refs that git gives its pre-push hook, before anything is sent. */
final class Push {
  private final List<Consumer<Made>> notes = new CopyOnWriteArrayList<>();

  /** Each line is "local-ref local-id remote-ref remote-id". Refuses without the table's yes. */
  void judge(Scene scene, Plan plan, String remote, String lines) {
    Plan pushing = new Plan(plan.arguments);
    History history = new History(scene, pushing, Made.in(scene.repository()));
    for (String line : lines.lines().toList()) {
      // The local side is the command's own text, and may hold spaces.
      List<String> fields = List.of(line.split(" ", -1));
      List<String> last = fields.subList(fields.size() - 3, fields.size());
      judgeRef(history, remote, fields.get(0), last.get(0), last.get(1), last.get(2));
    }
    if (!plan.arguments.has("--dry-run")) {
      Consent.obtain(scene, pushing.needs, false);
    } else {
      notes.clear();
    }
  }

  /** Records the branches that a successful push has made or moved as Plinth's own. */
  void note(Made made) {
    notes.forEach(note -> note.accept(made));
  }

  private void judgeRef(
      History history, String remote, String source, String id, String ref, String remoteId) {
    Plan plan = history.plan();
    String branch = ref.startsWith(History.HEADS) ? ref.substring(History.HEADS.length()) : null;
    String local =
        source.equals("HEAD") ? history.current() : source.replaceFirst("^" + History.HEADS, "");
    boolean ownSource = local != null && history.made().branch(local);
    boolean ownTarget = isNull(remoteId) || history.made().pushed(remote, ref, remoteId);
    if (isNull(id)) {
      plan.need(Row.DELETE_BRANCH, "delete " + ref + " on " + remote);
    } else if (branch == null) {
      plan.need(Row.PUSH_TO_OTHERS, "publish " + ref + " on " + remote);
    } else if (history.isDefault(branch)) {
      plan.need(Row.PUSH_TO_OTHERS, "push to the default branch " + branch + " on " + remote);
    } else if (ownSource && ownTarget) {
      plan.need(Row.MAKE_OR_PUSH_OWN_BRANCH, "push " + branch + " to " + remote);
      notes.add(made -> made.notePush(remote, ref, id));
    } else {
      plan.need(Row.PUSH_TO_OTHERS, "push to someone else's branch " + branch + " on " + remote);
    }
  }

  private static boolean isNull(String id) {
    return id.matches("0+");
  }
}
