package dev.plinth.supervisor.session;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.Prompt;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Json;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A session's mode and plan. A change that cannot be recorded does not happen. */
public final class ModeControl {
  public static final int MAX_PLAN_CHARACTERS = 256 << 10;

  private final SessionInfo session;
  private final SessionLog log;
  private final PromptQueue promptQueue;
  private final Notifier notifier;
  private volatile ModeState modeState;
  private CompletableFuture<Answer> review = new CompletableFuture<>();

  ModeControl(
      SessionInfo session,
      SessionLog log,
      PromptQueue promptQueue,
      Notifier notifier,
      ModeState modeState) {
    this.notifier = notifier;
    this.log = log;
    this.session = session;
    this.promptQueue = promptQueue;
    this.modeState = modeState;
  }

  public ModeState modeState() {
    return modeState;
  }

  /** Takes effect from the next call. Switching plan first on or off drops any earlier plan. */
  public synchronized void change(Mode mode, boolean planFirst) {
    requireAllowed(session.profile(), mode);
    if (!planFirst && modeState.planFirst() && session.profile().planFirst()) {
      throw new PlinthException(
          "the profile turns plan first on. Submit a plan with `plinth plan submit` and approve it.");
    }
    log.record("mode", new Json().put("mode", mode.label()).put("plan_first", planFirst));
    modeState =
        new ModeState(
            mode, planFirst, planFirst == modeState.planFirst() ? modeState.plan() : null);
  }

  /** Refuses a mode that the administrator's policy does not allow. */
  public static void requireAllowed(Profile profile, Mode mode) {
    if (profile.cap(mode) != mode) {
      throw new PlinthException(
          "the administrator's policy does not allow %s. Choose %s or a stricter mode."
              .formatted(mode, profile.cap(mode)));
    }
  }

  /**
   * Puts a plan before the person, in place of any earlier one. Unanswered, it waits for {@link
   * #settle}.
   */
  public synchronized CompletableFuture<Answer> submit(String plan, Approver approver) {
    if (!modeState.planFirst()) {
      throw new PlinthException(
          "session "
              + session.id()
              + " is not waiting for a plan. Turn that on with `plinth mode --plan-first`.");
    }
    if (plan.isBlank() || plan.length() > MAX_PLAN_CHARACTERS) {
      throw new PlinthException("a plan must hold some text, and at most 256 KiB of it.");
    }
    log.record("plan", new Json().put("state", "submitted").put("plan", plan));
    review.complete(Answer.CANCEL);
    modeState = new ModeState(modeState.mode(), true, plan);
    String reason = "once this plan is approved, the session goes on in " + modeState.mode();
    Question question = Question.of("plan", plan.stripTrailing(), reason, "plan first");
    Prompt prompt =
        new Prompt(
            session.id(), "", session.workspace(), null, question, List.of(Answer.ONCE, Answer.NO));
    review = promptQueue.put(prompt, approver, session.profile().promptExpiry());
    if (!review.isDone()) {
      notifier.announce(question, LoggerFactory.getLogger(ModeControl.class)::warn);
    }
    return review.thenApply(
        answer -> {
          if (answer == Answer.ONCE || answer == Answer.NO) {
            settle(plan, answer.isYes());
          }
          return answer;
        });
  }

  /** Approves or rejects the plan that the person has seen, unless another has taken its place. */
  public synchronized void settle(String seen, boolean approved) {
    if (!modeState.awaitsApproval() || !seen.equals(modeState.plan())) {
      throw new PlinthException("that plan no longer awaits approval. See `plinth plan show`.");
    }
    log.record("plan", new Json().put("state", approved ? "approved" : "rejected"));
    modeState = new ModeState(modeState.mode(), !approved, approved ? seen : null);
    review.complete(Answer.CANCEL);
  }

  /** The mode of one call. Its own flag can only tighten a session that others share. */
  Mode modeFor(@Nullable Mode wanted) {
    ModeState now = modeState;
    if (wanted == null || !session.lasting()) {
      return now.modeInForce();
    }
    Mode capped = session.profile().cap(wanted);
    if (capped.cappedAt(now.mode()) != capped) {
      throw new PlinthException(
          ("session %s is in %s, and a call cannot widen that to %s, so nothing ran. Leave out --mode,"
                  + " or have the person run `plinth mode %3$s --session %1$s`.")
              .formatted(session.id(), now.mode(), wanted));
    }
    return now.planFirst() ? Mode.PLAN : capped;
  }

  synchronized void withdraw() {
    review.complete(Answer.CANCEL);
  }
}
