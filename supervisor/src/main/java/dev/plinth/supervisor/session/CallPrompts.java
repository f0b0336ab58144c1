package dev.plinth.supervisor.session;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.approval.SessionGrants;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Decision;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The questions of one call. An answer counts only for the question that it was given to. */
final class CallPrompts {
  private final ActiveCall call;
  private final Session session;
  private final Caller caller;
  private final PromptQueue promptQueue;

  private volatile boolean callerGone;

  CallPrompts(ActiveCall call, Session session, Caller caller) {
    this.call = call;
    this.session = session;
    this.caller = caller;
    promptQueue = session.services().promptQueue();
  }

  boolean canAsk() {
    return !isUnattended() && (!ownApprover().equals(Approver.NOBODY) || promptQueue.isAttended());
  }

  CompletableFuture<Answer> ask(Question question, @Nullable Duration timeout) {
    Answer earlier = session.sessionGrants().recall(question);
    if (earlier == null && !isUnattended() && ownApprover().holdsYes(question)) {
      return CompletableFuture.completedFuture(recorded(question, Answer.ONCE, false));
    }
    if (earlier != null || !canAsk()) {
      Answer answer = earlier == null ? Answer.NOBODY : earlier;
      return CompletableFuture.completedFuture(recorded(question, answer, earlier != null));
    }
    List<Answer> choices = SessionGrants.choices(question, session.isLasting());
    Prompt prompt =
        new Prompt(session.id(), call.callId(), call.directory(), timeout, question, choices);
    if (promptQueue.isAttended()) {
      call.hint("waiting for an answer at `plinth approve`.");
    }
    CompletableFuture<Answer> put =
        promptQueue.put(prompt, ownApprover(), session.profile().promptExpiry());

    if (call.interruption() != null) {
      put.complete(Answer.CANCEL);
    }
    return put.thenApply(given -> accept(prompt, given));
  }

  void withdraw(Answer answer) {
    for (PromptQueue.Pending pending : promptQueue.pending()) {
      if (pending.prompt().callId().equals(call.callId())) {
        pending.answer().complete(answer);
      }
    }
  }

  /** The caller is about to leave; only {@code plinth approve} can answer for its jobs. */
  void close() {
    callerGone = true;
    withdraw(Answer.NOBODY);
    caller.approver().awaitQuiet();
  }

  /** What a caller can do about a question that got no yes. */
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
      session.sessionGrants().remember(question, answer);
    } catch (PlinthException e) {
      call.hint("the yes counts for this call only: " + e.getMessage());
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
        Answer answer = session.sessionGrants().recall(other.prompt().question());
        if (answer != null) {
          other.answer().complete(answer);
        }
      }
    }
  }

  /** A yes that cannot be recorded is a no. */
  private Answer recorded(Question question, Answer answer, boolean remembered) {
    try {
      call.record(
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
      call.hint(String.valueOf(e.getMessage()));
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
