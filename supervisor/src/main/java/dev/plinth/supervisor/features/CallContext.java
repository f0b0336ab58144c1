package dev.plinth.supervisor.features;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What a feature sees of any call. Safe from any thread, also while background jobs outlive it. */
public interface CallContext extends CallChannel {
  /** Unique across supervisors, safe as a file name, and sorts by time. */
  String callId();

  String sessionId();

  /** Resolved and absolute. */
  Path workspace();

  Path directory();

  /** The command line, or the path of a write. */
  String subject();

  Profile profile();

  /** The mode in force for this call, which is plan while a plan awaits approval. */
  Mode mode();

  Decision decision();

  Guarantees guarantees();

  /** Whether the person said yes to this very call, now or by an exact pre-approval. */
  boolean approved();

  /** The caller's environment before secrets were taken out. Never give it to a command. */
  Map<String, String> callerEnvironment();

  /** The call's own file rights. */
  FileScope files();

  /** Only while attaching. Watchers are consulted in the order that they were added. */
  void watch(ChangeWatcher watcher);

  /** Tells the caller, the report and the ledger. Folds repeats and never blocks. */
  @Override
  void deny(Denial denial);

  /** One line of advice on standard error and in the report. Folds repeats and never blocks. */
  @Override
  void hint(String text);

  /**
   * Asks the person without blocking, and records the answer. Remembered answers and unattended
   * calls complete at once. A cancel also ends the call. The asker reports the denial after a no.
   */
  @Override
  CompletableFuture<Answer> ask(Question question);

  /** Whether a question could reach anybody now. */
  boolean canAsk();

  /**
   * Adds a record to the ledger, with secrets masked.
   *
   * @throws dev.plinth.profiles.PlinthException if it could not be written
   */
  void record(String event, Map<String, String> fields);

  /** Runs when the call's own work has ended, before the caller gets the result. */
  void onEnded(Runnable hook);

  /** Runs exactly once when nothing of the call is left, also if it never started. */
  void onTreeGone(Runnable hook);
}
