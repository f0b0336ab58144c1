package dev.plinth.supervisor.features.undo;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.features.undo.journal.JournalStep;
import dev.plinth.supervisor.features.undo.shadow.Difference;
import dev.plinth.supervisor.features.undo.shadow.Shadow;
import dev.plinth.supervisor.features.undo.shadow.ShadowPlace;
import dev.plinth.supervisor.features.undo.shadow.ShadowScope;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import dev.plinth.supervisor.workspace.authorship.WorkspaceData;
import dev.plinth.supervisor.workspace.history.GitChange;
import dev.plinth.supervisor.workspace.history.GitState;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Compares a workspace with its shadow whenever a command starts or ends, and journals the
 * difference for the command that was running. With none running, it is the person's.
 */
final class Comparisons {
  /** As with the broker, a command that has changed nothing for so long is taken for a server. */
  private static final Duration QUIET = Duration.ofSeconds(2);

  private static final int MAX_UNTOLD = 20;

  private static final Map<Path, Comparisons> BY_DIRECTORY = new ConcurrentHashMap<>();

  /** What is held while any command is live. */
  private record Held(ShadowPlace place, Shadow shadow) {}

  private interface Step {
    void take(Shadow shadow) throws IOException;
  }

  private final Nest nest;
  private final Path workspace;
  private final Path data;
  private final List<ComparedCall> foreground = new ArrayList<>();
  private final List<ComparedCall> background = new ArrayList<>();

  /** Hints for the next command, from when no caller was listening. */
  private final List<String> untold = new ArrayList<>();

  private @Nullable Held held;
  private SoftReference<@Nullable Held> idle = new SoftReference<>(null);
  private ShadowScope scope = ShadowScope.NONE;

  /** When the files were last as the shadow has them, and what was checked out then. */
  private Instant since = Instant.EPOCH;

  private @Nullable GitChange head;
  private Instant lastChange = Instant.EPOCH;
  private int spans;

  private Comparisons(Nest nest, Path workspace, Path data) {
    this.nest = nest;
    this.workspace = workspace;
    this.data = data;
  }

  static Comparisons of(Nest nest, Path workspace) {
    return BY_DIRECTORY.computeIfAbsent(
        WorkspaceData.directory(nest, workspace), data -> new Comparisons(nest, workspace, data));
  }

  /** Readies the shadow for a command. Says, by path, why work that it could change is not kept. */
  synchronized Map<String, String> begin(ComparedCall call) throws IOException {
    Map<String, String> unkept = new TreeMap<>();
    try {
      Set<String> closed = Set.of();
      if (held == null) {
        take();
      } else {
        closed = record(latest()).closed();
      }
      Shadow shadow = held().shadow();
      ShadowScope wider = scope.and(call.scope);
      if (!wider.equals(scope)) {
        Difference difference = shadow.compare(wider);
        shadow.accept(difference, false);
        closed = difference.closed();
        scope = wider;
      }
      DataLossCheck lossCheck = lossCheck();
      unkept.putAll(shadow.fill(scope, lossCheck));
      unkept.keySet().removeIf(path -> !lossCheck.isOnlyCopy(path));
      closed.forEach(folder -> unkept.put(folder, "it cannot be listed"));
      leaveNote(call, true);
      foreground.add(call);
      untold.forEach(call.call.channel()::hint);
      untold.clear();
      return unkept;
    } finally {
      releaseIfIdle();
    }
  }

  /** The call's own work is over. Does nothing for one that has left already. */
  synchronized void end(ComparedCall call, boolean jobsGoOn) {
    boolean wasInForeground = foreground.contains(call);
    if (!wasInForeground && !background.contains(call)) {
      return;
    }
    ComparedCall responsible = wasInForeground || foreground.isEmpty() ? call : latest();
    try {
      try {
        record(responsible);
      } finally {
        foreground.remove(call);
        background.remove(call);
        if (jobsGoOn) {
          background.add(call);
        }
      }
      goOn();
    } catch (IOException | PlinthException e) {
      responsible.failed(String.valueOf(e.getMessage()));
    } finally {
      releaseIfIdle();
    }
  }

  /** Journals what running commands have changed so far, and what a killed supervisor's did. */
  synchronized void catchUp() {
    try {
      if (held != null) {
        record(latest());
        goOn();
      }
      for (Path directory : ShadowPlace.withNotes(data)) {
        if (held == null || !held.place().directory().equals(directory)) {
          try (ShadowPlace other = ShadowPlace.tryToTake(directory)) {
            if (other != null) {
              recover(other, new Shadow(directory));
            }
          }
        }
      }
    } catch (IOException e) {
      throw new PlinthException(
          "cannot record what the last command changed ("
              + e.getMessage()
              + "). Make room for "
              + OsText.of(data)
              + ", or remove the files that the command made, and try again.",
          e);
    }
  }

  /** Journals what running commands have changed so far. A failure is told to them. */
  synchronized void catchUpWithRunning() {
    whileRunning(shadow -> record(latest()));
  }

  /** For the {@code write} tool, whose changes are in a journal of their own. */
  ChangeWatcher writeWatcher() {
    return new ChangeWatcher() {
      @Override
      public void after(FileChange change) {
        whileRunning(
            shadow -> {
              if (scope.covers(change.path())) {
                shadow.accept(change.path());
              }
            });
      }
    };
  }

  /** Whether one of these calls is running, and has changed a file just now. */
  synchronized boolean isBusy(List<String> calls) {
    return lastChange.plus(QUIET).isAfter(Instant.now())
        && foreground.stream().anyMatch(one -> calls.contains(one.call.callId()));
  }

  /** Runs an undo, whose changes must not count as those of a running command. */
  <T> T apart(Supplier<T> undo) {
    synchronized (this) {
      if (held != null) {
        try {
          return undo.get();
        } finally {
          whileRunning(shadow -> shadow.accept(shadow.compare(scope), false));
        }
      }
    }
    return undo.get();
  }

  private synchronized void whileRunning(Step step) {
    try {
      if (held != null) {
        step.take(held.shadow());
        goOn();
      }
    } catch (IOException | PlinthException e) {
      latest().failed(String.valueOf(e.getMessage()));
    }
  }

  private void take() throws IOException {
    ShadowPlace place = ShadowPlace.take(data);
    Held last = idle.get();
    boolean usable =
        last != null
            && last.place().directory().equals(place.directory())
            && last.shadow().isCurrent();
    Shadow shadow = last != null && usable ? last.shadow() : new Shadow(place.directory());
    held = new Held(place, shadow);
    recover(place, shadow);
  }

  private void recover(ShadowPlace place, Shadow shadow) throws IOException {
    ShadowPlace.Note note = place.note();
    if (note != null) {
      Difference difference = shadow.compare(note.scope());
      var unused =
          new DifferenceJournal(nest, note.header(), shadow, difference).write(null, false);
      shadow.accept(difference, false);
      place.removeNote();
    }
  }

  private Difference record(ComparedCall responsible) throws IOException {
    Shadow shadow = held().shadow();
    Difference difference = shadow.compare(scope);
    JournalHeader header = headerOf(responsible, foreground.contains(responsible));
    List<JournalStep.Kept> losses =
        new DifferenceJournal(nest, header, shadow, difference).write(head, true);
    since = Instant.now();
    List<String> hints = responsible.recorded(header, difference, losses);
    if (header.isOfCommand()) {
      hints.forEach(responsible.call.channel()::hint);
    } else if (untold.size() < MAX_UNTOLD) {
      untold.addAll(hints);
    }
    for (Difference.Present one : difference.present()) {
      Instant changed = Instant.EPOCH.plusNanos(one.stat().changed());
      lastChange = changed.isAfter(lastChange) ? changed : lastChange;
    }
    shadow.accept(difference, header.isOfCommand());
    return difference;
  }

  /** Makes the shadow ready for what the calls that are still live do next. */
  private void goOn() throws IOException {
    if (isIdle()) {
      held().place().removeNote();
    } else {
      var unused = held().shadow().fill(scope, lossCheck());
      leaveNote(latest(), !foreground.isEmpty());
    }
  }

  private DataLossCheck lossCheck() {
    return new DataLossCheck(nest, workspace, held().shadow()::wasMadeByCommands);
  }

  private void leaveNote(ComparedCall call, boolean inForeground) throws IOException {
    since = Instant.now();
    spans++;
    head = GitState.checkedOutAt(workspace).orElse(null);
    held().place().leave(new ShadowPlace.Note(headerOf(call, inForeground), scope));
  }

  /** With only background jobs running, a change is as likely the person's, so it is set apart. */
  private JournalHeader headerOf(ComparedCall call, boolean inForeground) {
    JournalHeader own = RecordingSegment.headerOf(call.call, call.call.callId());
    return new JournalHeader(
        inForeground ? own.id() : own.id() + "-" + spans,
        inForeground ? own.session() : JournalHeader.NO_SESSION,
        since,
        inForeground ? own.subject() : "changes beside the background jobs of " + own.subject(),
        own.workspace(),
        scope.roots(),
        List.of());
  }

  private ComparedCall latest() {
    List<ComparedCall> calls = foreground.isEmpty() ? background : foreground;
    return calls.get(calls.size() - 1);
  }

  private boolean isIdle() {
    return foreground.isEmpty() && background.isEmpty();
  }

  private Held held() {
    return Objects.requireNonNull(held);
  }

  private void releaseIfIdle() {
    Held released = held;
    if (released != null && isIdle()) {
      held = null;
      idle = new SoftReference<>(released);
      scope = ShadowScope.NONE;
      try {
        released.place().close();
      } catch (IOException e) {
        LoggerFactory.getLogger(Comparisons.class).warn("cannot unlock a shadow", e);
      }
    }
  }
}
