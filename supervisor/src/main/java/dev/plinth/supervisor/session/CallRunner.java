package dev.plinth.supervisor.session;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What surrounds every call, whatever its tool: set it up, let the tool work, record the outcome.
 */
final class CallRunner {
  /** A tool's own part. */
  interface Work {
    Outcome run(Admission admission, CallState state);

    /** The call's file rules, given a way to work out the session's. */
    default FileRules files(Supplier<FileRules> ofSession) {
      return ofSession.get();
    }
  }

  private final SessionPipeline pipeline;
  private final SessionSandbox sandboxes;
  private final Supplier<FileRules> fileRules;
  private final AtomicBoolean profileNoticesShown = new AtomicBoolean();

  CallRunner(SessionPipeline pipeline, SessionSandbox sandboxes, Supplier<FileRules> fileRules) {
    this.pipeline = pipeline;
    this.sandboxes = sandboxes;
    this.fileRules = fileRules;
  }

  CallResult run(CallState state, CallPrompts prompts, @Nullable Path reportFile, Work work) {
    long start = System.nanoTime();
    Caller caller = state.info.caller();
    Report report = null;
    Admission admission = null;
    Outcome outcome;
    try {
      caller.control().bind(state);
      FileRules files = work.files(fileRules);
      report = reportFile == null ? null : Report.at(reportFile, files);
      if (!profileNoticesShown.getAndSet(true)) {
        state.info.session().profile().notices().forEach(state.log::hint);
      }
      admission = new Admission(state, pipeline, prompts, files, sandboxes.guarantees());
      outcome = work.run(admission, state);
    } catch (CallStopped e) {
      outcome = e.outcome;
    } catch (PlinthException e) {
      outcome = new Outcome.Failed(String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      LoggerFactory.getLogger(CallRunner.class).error("call {} failed", state.info.id(), e);
      outcome = new Outcome.Failed("internal error (" + e + "). Please report it.");
    }
    prompts.close();
    outcome = state.end(outcome);
    state.log.settle(outcome.exitStatus() == 0);
    CallResult result =
        record(state, admission, outcome, Duration.ofNanos(System.nanoTime() - start));
    try {
      if (report != null) {
        report.write(result, caller.umask());
      }
    } catch (PlinthException e) {
      state.log.notices.say(String.valueOf(e.getMessage()));
    }
    state.log.notices.close(outcome.message());
    return result;
  }

  private static CallResult record(
      CallState state, @Nullable Admission admission, Outcome outcome, Duration wall) {
    CallInfo call = state.info;
    Notices notices = state.log.notices;
    boolean started = state.hasStarted();
    Guarantees host = admission == null ? null : admission.guarantees;
    boolean seesChanges =
        call.tool() != Tool.SH || !started || (host != null && host.recordsChanges());
    CallResult result =
        new CallResult(
            outcome,
            new CallResult.Identity(
                call.id(), call.session().id(), call.session().workspace(), call.mode()),
            admission == null ? null : admission.ownDecision(),
            host,
            notices.refusals(),
            notices.total(),
            notices.hints(),
            state.changes.drain(),
            seesChanges && state.changes.isComplete(),
            wall,
            state.usage(),
            state.removedVariables());
    try {
      state.log.record(
          "outcome", OutcomeRecords.ofCall(call.tool(), call.subject(), started, result));
    } catch (PlinthException e) {
      // If the ledger is why the call failed, the outcome says so already.
      if (started || !(outcome instanceof Outcome.Failed)) {
        notices.hint(String.valueOf(e.getMessage()));
      }
    }
    state.markRecorded();
    return result;
  }
}
