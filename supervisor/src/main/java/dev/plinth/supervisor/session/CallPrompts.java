package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.approval.SessionGrants;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.features.CallChannel;
import dev.plinth.supervisor.pipeline.Decision;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The questions of one call. An answer counts only for the question that it was given to. */
final class CallPrompts implements CallChannel {
  private final CallState call;
  private final SessionInfo session;
  private final Caller caller;
  private final SessionGrants grants;
  private final PromptQueue promptQueue;
  private final Notifier notifier;
  private volatile boolean callerGone;

  CallPrompts(CallState call, SessionGrants grants, PromptQueue promptQueue, Notifier notifier) {
    this.notifier = notifier;
    this.call = call;
    this.grants = grants;
    this.promptQueue = promptQueue;
    session = call.info.session();
    caller = call.info.caller();
  }

  @Override
  public void deny(Denial denial) {
    call.log.deny(denial);
  }

  @Override
  public void hint(String text) {
    call.log.hint(text);
  }

  boolean wasRefused(Question question) {
    return grants.refuses(question);
  }

  boolean canAsk() {
    return !isUnattended() && (!ownApprover().equals(Approver.NOBODY) || promptQueue.isAttended());
  }

  @Override
  public CompletableFuture<Answer> ask(Question question) {
    Answer earlier = grants.recall(question);
    if (earlier == null && !isUnattended() && ownApprover().hasApproved(question)) {
      return CompletableFuture.completedFuture(recorded(question, Answer.ONCE, false));
    }
    if (earlier != null || !canAsk()) {
      Answer answer = earlier == null ? Answer.NOBODY : earlier;
      return CompletableFuture.completedFuture(recorded(question, answer, earlier != null));
    }
    List<Answer> choices = SessionGrants.choices(question, session.lasting());
    Prompt prompt =
        new Prompt(
            session.id(),
            call.info.id(),
            caller.directory(),
            call.info.timeout(),
            question,
            choices);
    if (promptQueue.isAttended()) {
      hint("waiting for an answer at `plinth approve`.");
    }
    CompletableFuture<Answer> put =
        promptQueue.put(prompt, ownApprover(), session.profile().promptExpiry());

    if (call.interruption() != null) {
      put.complete(Answer.CANCEL);
    }
    if (!put.isDone()) {
      notifier.announce(question, this::hint);
    }
    return put.thenApply(given -> accept(prompt, given));
  }

  @Override
  public boolean approvedBeforehand(String rule, Question question) {
    return !isUnattended()
        && ownApprover().hasApprovedGit(rule)
        && recorded(question, Answer.ONCE, false).isYes();
  }

  /** The caller is about to leave; only {@code plinth approve} can answer for its jobs. */
  void close() {
    callerGone = true;
    call.withdrawPrompts(Answer.NOBODY);
    caller.approver().awaitQuiet();
  }

  /** What a caller can do about a question that was not approved. */
  String remedy(Answer answer, Tool tool, Decision decision) {
    if (decision.has(Decision.Term.NEEDS_ROOT)) {
      return "It needs root, which no contained command gets, so ask the person to run it.";
    }
    if (answer != Answer.NOBODY && answer != Answer.EXPIRED) {
      return "Do it another way, or ask the person what they want.";
    }
    String beforehand =
        tool == Tool.FETCH
            ? "add the host to network.allow"
            : decision.isGrantable()
                ? "allow it with a rule or a looser mode"
                : "list it in approval.preapproved";
    return isUnattended()
        ? "Have the person " + beforehand + "."
        : "Run it from a terminal or with `plinth approve` open in one, or have the person "
            + beforehand
            + ".";
  }

  private Answer accept(Prompt prompt, Answer given) {
    Question question = prompt.question();
    boolean offered =
        prompt.choices().contains(given) || !(given.isYes() || given == Answer.ALTERNATIVE);
    Answer answer = recorded(question, offered ? given : Answer.NO, false);
    try {
      grants.remember(question, answer);
    } catch (PlinthException e) {
      hint("the approval counts for this call only: " + e.getMessage());
    }
    if (answer == Answer.CANCEL && !callerGone) {
      call.cancel();
    }
    settleLikeQuestions();
    return answer;
  }

  /** An answer for the session also serves the session's prompts that were waiting in line. */
  private void settleLikeQuestions() {
    for (PromptQueue.Pending other : promptQueue.pending()) {
      if (other.prompt().sessionId().equals(session.id())) {
        Answer answer = grants.recall(other.prompt().question());
        if (answer != null) {
          other.answer().complete(answer);
        }
      }
    }
  }

  /** An approval that cannot be recorded is a refusal. */
  private Answer recorded(Question question, Answer answer, boolean remembered) {
    try {
      call.log.record(
          "answer",
          new Json()
              .put("answer", Report.label(answer))
              .put("remembered", remembered)
              .put("tool", question.tool())
              .put("subject", question.subject())
              .put("reason", question.reason())
              .put("details", question.details()));
      return answer;
    } catch (PlinthException e) {
      hint(String.valueOf(e.getMessage()));
      return answer.isYes() || answer == Answer.ALTERNATIVE ? Answer.NO : answer;
    }
  }

  private boolean isUnattended() {
    return caller.unattended() || session.profile().unattended();
  }

  private Approver ownApprover() {
    return callerGone ? Approver.NOBODY : caller.approver();
  }
}
