package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.FileChange;
import dev.plinth.supervisor.workspace.authorship.FileStat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The call for a write that an agent performs itself. It keeps the old file, lets the agent go on
 * and waits for the content that was announced. Any other content is someone else's.
 */
final class FileToolWatch implements CallRunner.Work {
  /** The agent may be asking the person meanwhile. */
  private static final Duration MAX_WAIT = Duration.ofHours(1);

  /** Other content that has stood for this long is no step on the way to the expected one. */
  private static final Duration STEADY = Duration.ofSeconds(1);

  private static final Duration MIN_PERIOD = Duration.ofMillis(5);
  private static final Duration MAX_PERIOD = Duration.ofMillis(250);

  final CompletableFuture<Void> permitted = new CompletableFuture<>();

  private final FileToolCalls calls;
  private final FileToolCalls.AgentWrite write;
  private final FileToolTarget target;
  private final boolean referred;
  private final String path;
  private final CompletableFuture<Void> recorded = new CompletableFuture<>();
  private final Semaphore over = new Semaphore(0);
  private FileToolCalls.@Nullable Expectation expected;
  private BooleanSupplier hasExpectedContent = () -> false;
  private @Nullable FileStat seen;
  private @Nullable Instant changed;
  private boolean made;

  FileToolWatch(
      FileToolCalls calls,
      FileToolCalls.AgentWrite write,
      FileToolTarget target,
      FileToolCalls.Expectation expected,
      boolean referred) {
    this.calls = calls;
    this.write = write;
    this.target = target;
    this.expected = expected;
    this.referred = referred;
    path = OsText.of(target.file());
  }

  @Override
  public FileRules files(Supplier<FileRules> ofSession) {
    return target.rules(ofSession.get());
  }

  @Override
  public Outcome run(Admission admission, CallState state) {
    Call call = write.call();
    Decision decision = calls.decide(call, target, admission.files);
    AdmittedCall admitted =
        referred && decision.verdict() == Verdict.ASK
            ? admission.refer(call, decision)
            : admission.admit(call, decision).call();
    boolean ordinary = target.kind() == FileToolTarget.Kind.ORDINARY;
    if (write.contained() || target.kind() == FileToolTarget.Kind.NOTE) {
      permitted.complete(null);
      return new Outcome.Exited(0);
    }
    if (ordinary) {
      state.add(calls.features.extendWrite(admitted));
    }
    List<ChangeWatcher> watchers = ordinary ? state.watchers() : List.of();
    List<Path> folders = FileToolIo.missingParents(target.file());
    FileStat old = expect(admission.files);
    FileChange change = change(old == null ? FileChange.Kind.CREATE : FileChange.Kind.WRITE);
    try {
      FileTool.begin(change, watchers, state);
    } catch (FileToolIo.Protected e) {
      return state.log.refuse(e.denial);
    } catch (IOException e) {
      return new Outcome.Cancelled(false);
    }
    permitted.complete(null);
    if (!await(state)) {
      if (!Objects.equals(old, FileStat.of(path))) {
        watchers.forEach(watcher -> watcher.abandoned(change));
      }
      return new Outcome.Cancelled(false);
    }
    state.markStarted(null);
    if (!ordinary && old == null) {
      calls.adopt(folders.isEmpty() ? target.file() : folders.get(0), admission.files);
    }
    for (Path folder : folders) {
      FileChange step = new FileChange(FileChange.Kind.CREATE, OsText.of(folder), null, true);
      watchers.forEach(watcher -> watcher.after(step));
    }
    FileChange done = FileStat.of(path) == null ? change(FileChange.Kind.DELETE) : change;
    watchers.forEach(watcher -> watcher.after(done));
    return new Outcome.Exited(0);
  }

  void cancelUnlessPermitted(Control control) {
    if (!permitted.isDone()) {
      control.cancel();
    }
  }

  void recorded() {
    recorded.complete(null);
  }

  /** If the file has changed, settles whose work that is. */
  void catchUp() {
    if (permitted.isDone() && (isMade() || hasChanged())) {
      endWithin(isMade() ? Duration.ZERO : MAX_PERIOD);
    }
  }

  /** Ends the call, after this much more time for the write. One that is still asking goes on. */
  void endWithin(Duration time) {
    if (permitted.isDone()) {
      recorded.copy().completeOnTimeout(null, time.toMillis(), TimeUnit.MILLISECONDS).join();
      over.release();
      recorded.join();
    }
  }

  /** Notes the file as it is, and returns that. */
  private synchronized @Nullable FileStat expect(FileRules files) {
    seen = FileStat.of(path);
    try {
      Predicate<@Nullable String> test = Objects.requireNonNull(expected).from(text(files));
      hasExpectedContent =
          () -> {
            try {
              return test.test(text(files));
            } catch (IOException unreadable) {
              return false;
            }
          };
    } catch (IOException unreadable) {
      // No content can be told to be the agent's, so the file stays someone else's.
    }
    // It holds the whole of the new text.
    expected = null;
    return seen;
  }

  private boolean await(CallState state) {
    Instant start = Instant.now();
    try {
      while (!isMade() && !isOvertaken() && state.interruption() == null) {
        long waited = Duration.between(start, Instant.now()).toMillis();
        long period = Math.min(MAX_PERIOD.toMillis(), MIN_PERIOD.toMillis() + waited / 20);
        if (waited > MAX_WAIT.toMillis() || over.tryAcquire(period, TimeUnit.MILLISECONDS)) {
          break;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return isMade();
  }

  private synchronized boolean isMade() {
    FileStat now = FileStat.of(path);
    if (!made && !Objects.equals(now, seen)) {
      seen = now;
      changed = Instant.now();
      made = hasExpectedContent.getAsBoolean();
    }
    return made;
  }

  private synchronized boolean hasChanged() {
    return changed != null;
  }

  private synchronized boolean isOvertaken() {
    return changed != null && changed.plus(STEADY).isBefore(Instant.now());
  }

  private @Nullable String text(FileRules files) throws IOException {
    return FileStat.of(path) == null ? null : OsText.decode(FileToolIo.read(target.file(), files));
  }

  private FileChange change(FileChange.Kind kind) {
    return new FileChange(kind, path, null, false);
  }
}
