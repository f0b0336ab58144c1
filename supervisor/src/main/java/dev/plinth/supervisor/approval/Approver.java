package dev.plinth.supervisor.approval;

import java.util.concurrent.CompletableFuture;

/** A way to reach the person: a terminal, an agent's dialog, or a program that embeds Plinth. */
public interface Approver {
  Approver NOBODY = prompt -> CompletableFuture.completedFuture(Answer.NOBODY);

  /**
   * Puts the question without blocking. The session completes the result itself to withdraw it:
   * when it expires, is answered elsewhere, or its call ends.
   */
  CompletableFuture<Answer> ask(Prompt prompt);

  /** Whether the person has approved this very question already. It counts for one call. */
  default boolean hasApproved(Question question) {
    return false;
  }

  /** Whether the person has approved that the git commands in the call's text meet this rule. */
  default boolean hasApprovedGit(String rule) {
    return false;
  }

  /** Waits briefly until a withdrawn prompt is off the screen, before the call returns. */
  default void awaitQuiet() {}
}
