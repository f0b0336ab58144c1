package dev.plinth.supervisor.features.undo.journal;

import dev.plinth.supervisor.base.SafeText;
import java.time.Instant;
import java.util.List;

/**
 * What a journal belongs to. A call has a further journal if its background jobs change files, and
 * one for each git command that changed a repository.
 *
 * @param id the call's id, or an undo's
 * @param time when its first change was made
 * @param roots where the call could write, and so the only places that undoing it may touch
 * @param undoes the calls that it took back, if it is an undo
 * @param paths the only paths that it took back, if it is an undo of a part
 */
public record JournalHeader(
    String id,
    String session,
    Instant time,
    String subject,
    String workspace,
    List<String> roots,
    List<String> undoes,
    List<String> paths) {

  /** Ends the id of a call's git journals, which are undone apart from its files. */
  public static final String GIT = ".git";

  /** The session of changes that may be a background job's or the person's. */
  public static final String NO_SESSION = "";

  public JournalHeader(
      String id,
      String session,
      Instant time,
      String subject,
      String workspace,
      List<String> roots,
      List<String> undoes) {
    this(id, session, time, subject, workspace, roots, undoes, List.of());
  }

  public boolean isGit() {
    return id.endsWith(GIT);
  }

  /** The id that people see. */
  public String call() {
    return isGit() ? id.substring(0, id.length() - GIT.length()) : id;
  }

  /** False where it is not known who made the changes. Only their id selects those. */
  public boolean isOfCommand() {
    return !session.equals(NO_SESSION);
  }

  public boolean isUndo() {
    return !undoes.isEmpty();
  }

  /** A path for people: relative to the workspace if it lies there, and safe to show. */
  public String show(String path) {
    boolean inside = path.startsWith(workspace + "/");
    return SafeText.line(inside ? path.substring(workspace.length() + 1) : path);
  }
}
