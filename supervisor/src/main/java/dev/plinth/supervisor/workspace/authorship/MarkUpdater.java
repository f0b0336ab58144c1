package dev.plinth.supervisor.workspace.authorship;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the workspace's marks true while one command changes files. */
public final class MarkUpdater {

  private final DataLossCheck lossCheck;
  private final Authorship marks;
  private final Mark made = new Mark(true, null, null, this, 0, 0);

  /** A manifest or marker that a tool deletes and writes again is not one that was planted. */
  private final Set<String> renewedEvidence = new HashSet<>();

  private volatile boolean live = true;

  public MarkUpdater(DataLossCheck lossCheck) {
    this.lossCheck = lossCheck;
    this.marks = lossCheck.marks();
  }

  /** Writes every workspace's marks to the nest now. */
  public static void saveAll() {
    Authorship.saveAll();
  }

  boolean isLive() {
    return live;
  }

  public void created(String path) {
    if (renewedEvidence.remove(path)) {
      marks.remove(path);
    } else {
      marks.put(path, made);
    }
  }

  /** The name is gone, or holds what no command wrote. */
  public void forget(String path) {
    marks.remove(path);
  }

  /** The file's content or metadata is about to change. */
  public void editing(String path) {
    if (!mayHaveOpen(path)) {
      FileStat now = FileStat.of(path);
      if (now == null) {
        marks.remove(path);
      } else if (now.hasContent()) {
        marks.put(path, edited(path, now));
      }
    }
  }

  /** The file is about to go. What takes its place is as much someone's work as it was. */
  public void deleting(String path) {
    Mark own = marks.at(path);
    if (own.made() && own.author() == this && own.origin() == null) {
      return;
    }
    if (BuildOutput.isEvidence(path) && !marks.at(path).made()) {
      renewedEvidence.add(path);
    }
    String successor = lossCheck.successorOf(path);
    FileStat now = successor == null ? null : FileStat.of(path);
    if (successor != null && now != null && now.hasContent()) {
      Mark mark = edited(path, now);
      String origin = marks.originOf(path);
      marks.put(
          successor, mark.made() ? made : mark.from(origin.equals(successor) ? null : origin));
    }
  }

  /** Something is about to be renamed, after which its change time tells nothing. */
  public void moving(String source, boolean directory) {
    Mark mark = marks.at(source);
    if (directory && lossCheck.isKnownOutput(source)) {
      lossCheck.setAside(source);
    } else if (mark.changed() != 0 && !mark.describes(FileStat.of(source))) {
      marks.put(source, Mark.NONE.from(mark.origin()));
    }
  }

  /** A rename succeeded, after {@link #editing} for its target. */
  public void moved(String source, String target, boolean directory) {
    Mark arriving = arriving(source, target, directory);
    Mark replaced = marks.at(target);
    if (!directory && replaced.author() == this && !replaced.made()) {
      // An overwrite is an edit, so the name stays someone's. If what arrives is someone's too,
      // neither earlier content speaks for it.
      arriving = arriving.made() ? replaced.writtenBy(this) : Mark.NONE.from(replaced.origin());
    }
    marks.move(source, target, arriving);
  }

  public void swapped(String one, String other) {
    marks.swap(one, arriving(other, one, true), other, arriving(one, other, true));
  }

  /** Notes how the command left the file: null if that is not known. */
  public void settle(String path, @Nullable FileStat left) {
    marks.settle(
        path, this, mark -> left == null ? Mark.NONE.from(mark.origin()) : mark.settledAt(left));
  }

  public boolean mayHaveOpen(String path) {
    Mark mark = marks.at(path);
    return mark.author() == this && mark.version() == 0;
  }

  /** The command has closed the file, so a change without {@link #reopened} is someone else's. */
  public void closed(String path, FileStat left) {
    marks.settle(path, this, mark -> mark.closedAt(left.version()));
    marks.checkpoint();
  }

  public void reopened(String path) {
    marks.settle(path, this, mark -> mark.version() == 0 ? mark : mark.writtenBy(this));
  }

  /** The version that the command left, if someone else has changed the file since. Else zero. */
  public long overtakenAt(String path) {
    Mark mark = marks.at(path);
    if (mark.author() != this || mark.version() == 0) {
      return 0;
    }
    FileStat now = FileStat.of(path);
    return now == null || mark.describes(now) ? 0 : mark.version();
  }

  /** Leaves the file to a later segment of the same command, which still has it open. */
  public void handOver(String path, MarkUpdater next) {
    marks.settle(path, this, mark -> mark.writtenBy(next));
  }

  /** From now on, only what was settled counts as this command's. */
  public void finish() {
    live = false;
    marks.saveAfterCommand();
  }

  private Mark edited(String path, FileStat now) {
    Mark mark = marks.at(path);
    if (mark.describes(now)) {
      return mark.writtenBy(this);
    }
    if (lossCheck.isKnownOutput(path) && !BuildOutput.isEvidence(path)) {
      return made;
    }
    return new Mark(false, mark.origin(), lossCheck.blobIdOf(path, now), this, 0, 0);
  }

  private Mark arriving(String source, String target, boolean mayHoldOthers) {
    Mark mark = marks.at(source);
    if (mark.changed() != 0) {
      mark = mark.renamed(FileStat.of(target));
    }
    if (mark.made() && (mark.isLive() || (!mayHoldOthers && mark.describes(FileStat.of(target))))) {
      return mark;
    }
    if (mark.made()) {
      mark = Mark.NONE;
    }
    String origin = marks.originOf(source);
    boolean staysOutput = lossCheck.isKnownOutput(source) && lossCheck.isKnownOutput(target);
    boolean backHome = origin.equals(target);
    return mark.from(staysOutput || backHome ? null : origin);
  }
}
