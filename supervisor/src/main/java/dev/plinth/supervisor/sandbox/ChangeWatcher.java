package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.Denial;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Sees each change that the file rules allow. No command can rename anything meanwhile. */
public interface ChangeWatcher {
  /** Asked first, and again after a wait. Must not block. */
  default Review review(FileChange change) {
    return Review.PROCEED;
  }

  /** Asked before {@link #review} about a new symbolic link with this text. Null allows it. */
  default @Nullable Denial refuseLink(String path, String text) {
    return null;
  }

  /** Every watcher agreed, and the change is about to be tried. The OS may still fail it. */
  default void before(FileChange change) {}

  /** The change succeeded. For an opened file, the content follows later. */
  default void after(FileChange change) {}

  /** The change was not made after all, and someone else has changed the file since. */
  default void abandoned(FileChange change) {}

  /** There may have been changes that nobody was told of. */
  default void missed() {}

  /**
   * The command is an agent, and begins another tool call. What it has changed so far is one step,
   * and answers about those changes no longer count.
   */
  default void nextToolCall() {}

  /** A watcher's answer. */
  sealed interface Review {
    Review PROCEED = new Proceed();

    /** No objection. */
    record Proceed() implements Review {}

    /** The call fails, and the backend reports the denial. */
    record Refuse(Denial denial) implements Review {}

    /** The calling thread of the command waits, and is then judged anew. */
    record Wait(CompletionStage<?> until) implements Review {}
  }
}
