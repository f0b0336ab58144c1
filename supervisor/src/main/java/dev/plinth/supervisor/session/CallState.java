package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.features.Additions;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Termination;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far a call has got, and the ways to end it. It lasts until the last process is gone. */
final class CallState {
  /** Only ends a wait for processes that the kernel cannot kill yet. */
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** SIGHUP, SIGINT, SIGQUIT and SIGTERM. */
  private static final Set<Integer> ENDING_SIGNALS = Set.of(1, 2, 3, 15);

  final CallInfo info;
  final CallLog log;
  final ProcessTrees trees = new ProcessTrees(this::onGone);
  final ChangedFiles changes = new ChangedFiles();

  private final PromptQueue prompts;
  private final Runnable leaveSession;
  private final Instant began = Instant.now();
  private final List<Additions> additions = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> gone = new CompletableFuture<>();
  private final CompletableFuture<Void> recorded = new CompletableFuture<>();
  private final AtomicReference<@Nullable Outcome> interruption = new AtomicReference<>();
  private Termination.Usage usage = Termination.Usage.UNKNOWN;
  private volatile List<String> removedVariables = List.of();
  private volatile @Nullable Running command;
  private volatile boolean started;
  private volatile boolean ended;

  CallState(CallInfo info, CallLog log, PromptQueue prompts, Runnable leaveSession) {
    this.info = info;
    this.log = log;
    this.prompts = prompts;
    this.leaveSession = leaveSession;
  }

  /** From here on the feature's clean-up is sure to run, even if a later feature fails. */
  void add(Additions more) {
    additions.add(more);
    log.ignore(more.harmless);
  }

  List<ChangeWatcher> watchers() {
    return Stream.concat(
            additions.stream().flatMap(each -> each.watchers.stream()), Stream.of(changes))
        .toList();
  }

  /** Takes the features' last steps before a command. */
  void prepareStart() {
    for (Additions each : additions) {
      for (Supplier<Optional<Denial>> step : each.beforeStart) {
        Optional<Denial> denial = step.get();
        stopIfInterrupted();
        if (denial.isPresent()) {
          throw new CallStopped(log.refuse(denial.get()));
        }
      }
    }
  }

  Running start(Sandbox sandbox, Launch launch) {
    List<String> readOnly = additions.stream().flatMap(each -> each.readOnly.stream()).toList();
    Running running = trees.start(sandbox, launch.withReadOnly(readOnly));
    additions.forEach(each -> each.onStarted.forEach(hook -> hook.accept(running)));
    return running;
  }

  /** The tool's work has begun. A command passes the process that takes the caller's signals. */
  void markStarted(@Nullable Running process) {
    command = process;
    started = true;
  }

  boolean hasStarted() {
    return started;
  }

  /** Sets the outcome, unless the call has one. Returns whether it did. */
  boolean interrupt(Outcome outcome) {
    boolean first = !ended && interruption.compareAndSet(null, outcome);
    withdrawPrompts(Answer.CANCEL);
    return first;
  }

  @Nullable Outcome interruption() {
    return interruption.get();
  }

  void stopIfInterrupted() {
    Outcome outcome = interruption();
    if (outcome != null) {
      throw new CallStopped(outcome);
    }
  }

  /** Ends the call and whatever it has left running. Does not wait. */
  void abort() {
    kill(new Outcome.Cancelled(started));
  }

  void kill(Outcome outcome) {
    interrupt(outcome);
    Background.run(trees::kill);
  }

  /** As {@link #kill}, after a moment for the processes to end by themselves. */
  void terminate(Outcome outcome) {
    if (interrupt(outcome)) {
      Background.run(trees::terminate);
    }
  }

  void cancel() {
    if (!ended) {
      abort();
    }
  }

  void signal(int number, boolean wholeGroup) {
    Running running = command;
    if (running == null) {
      if (ENDING_SIGNALS.contains(number)) {
        // It may have started meanwhile, unaware of the signal.
        kill(new Outcome.Signalled(number));
      }
    } else if (!ended) {
      running.signal(number, wholeGroup);
    }
  }

  void withdrawPrompts(Answer answer) {
    for (PromptQueue.Pending pending : prompts.pending()) {
      if (pending.prompt().callId().equals(info.id())) {
        pending.answer().complete(answer);
      }
    }
  }

  /** Raises the result's figures to these. */
  synchronized void reportUsage(Termination.Usage seen) {
    usage =
        new Termination.Usage(
            Collections.max(List.of(usage.cpuTime(), seen.cpuTime())),
            Math.max(usage.peakMemoryBytes(), seen.peakMemoryBytes()));
  }

  synchronized Termination.Usage usage() {
    return usage;
  }

  void reportRemoved(List<String> variables) {
    removedVariables = variables;
  }

  List<String> removedVariables() {
    return removedVariables;
  }

  /** The tool's work is over. Only a lasting session keeps background jobs. Returns the outcome. */
  Outcome end(Outcome ofWork) {
    additions.forEach(each -> each.onEnded.forEach(Features::runLogged));
    ended = true;
    Outcome interrupted = interruption();
    if (info.session().lasting() && interrupted == null) {
      trees.seal();
    } else {
      trees.kill();
      trees.seal();
      await(gone);
    }
    return Objects.requireNonNullElse(interrupted, ofWork);
  }

  /** Whether it is a command whose caller still waits for it. */
  boolean isInForeground() {
    return command != null && !ended;
  }

  /** A daemon that this call has left works for later calls, so its deeds are told with those. */
  void forwardTo(Supplier<Optional<CallState>> foreground) {
    log.forwardTo(() -> foreground.get().orElse(this).log);
    changes.forwardTo(() -> foreground.get().orElse(this).changes);
  }

  void markRecorded() {
    recorded.complete(null);
  }

  /** Waits until the processes are gone and the outcome is in the ledger. */
  void awaitOver() {
    await(gone, recorded);
  }

  Optional<Session.Job> asJob() {
    List<Long> processes = trees.processIds();
    return processes.isEmpty()
        ? Optional.empty()
        : Optional.of(new Session.Job(info.id(), info.subject(), began, ended, processes));
  }

  private void onGone() {
    withdrawPrompts(Answer.NOBODY);
    List<Runnable> hooks = additions.stream().flatMap(each -> each.onTreeGone.stream()).toList();
    for (int i = hooks.size() - 1; i >= 0; i--) {
      Features.runLogged(hooks.get(i));
    }
    if (recorded.isDone()) {
      log.recordOrHint("job", OutcomeRecords.ofJob(changes.drain()));
    }
    leaveSession.run();
    gone.complete(null);
  }

  private static void await(CompletableFuture<?>... events) {
    CompletableFuture.allOf(events)
        .completeOnTimeout(null, TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .join();
  }
}
