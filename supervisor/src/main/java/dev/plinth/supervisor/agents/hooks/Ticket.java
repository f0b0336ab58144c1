package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.session.Session;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Leave to run one text, once, in one session.
 *
 * @param mode null for the session's own
 * @param followed whether the agent's shell will ask where the command ended
 * @param approval null unless the agent runs the call only after approval in its own dialog
 * @param issued as {@link System#nanoTime}
 */
record Ticket(
    Session session,
    String text,
    @Nullable Mode mode,
    boolean followed,
    @Nullable Approval approval,
    long issued) {
  /**
   * What the dialog asked, and where the command was to run.
   *
   * @param gateRule null unless the question is one that the git gate will put
   */
  record Approval(Question question, Path directory, @Nullable String gateRule) {}

  /**
   * Never the terminal: it is the agent's, and its model may be able to type into it. An approval
   * holds only if the call still raises the question that the person saw.
   */
  Approver approverIn(Path directory) {
    if (approval == null || !approval.directory().equals(directory)) {
      return Approver.NOBODY;
    }
    Question asked = approval.question();
    String gateRule = approval.gateRule();
    AtomicBoolean unspent = new AtomicBoolean(true);
    return new Approver() {
      @Override
      public boolean hasApproved(Question question) {
        return question.equals(asked) && unspent.getAndSet(false);
      }

      @Override
      public boolean hasApprovedGit(String rule) {
        return rule.equals(gateRule);
      }

      @Override
      public CompletableFuture<Answer> ask(Prompt prompt) {
        return NOBODY.ask(prompt);
      }
    };
  }
}
