package dev.plinth.api;

/** Puts Plinth's prompts to the person. */
@FunctionalInterface
public interface ApprovalHandler {
  /**
   * Answers one prompt, on a thread of its own. That thread is interrupted if the prompt expires,
   * is answered elsewhere or loses its call. An exception means that nobody answered.
   *
   * @param request what is asked
   * @return one of the request's choices; any other is a no
   * @throws InterruptedException if the prompt is withdrawn
   */
  ApprovalRequest.Choice answer(ApprovalRequest request) throws InterruptedException;
}
