package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.supervisor.base.SafeText;
import java.time.Instant;
import java.util.List;

/**
 * What a journal belongs to. A call has a further journal if its background jobs change files.
 *
 * @param id the call's id, or an undo's
 * @param time when its first change was made
 * @param roots where the call could write, and so the only places that undoing it may touch
 * @param undoes the calls that it took back, if it is an undo
 */
public record JournalHeader(
    String id,
    String session,
    Instant time,
    String subject,
    String workspace,
    List<String> roots,
    List<String> undoes) {

  public boolean isUndo() {
    return !undoes.isEmpty();
  }

  /** A path for people: relative to the workspace if it lies there, and safe to show. */
  public String show(String path) {
    boolean inside = path.startsWith(workspace + "/");
    return SafeText.line(inside ? path.substring(workspace.length() + 1) : path);
  }
}
