package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.network.FetchApproval;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Decides one call, records the decision, and asks the person if it says so. */
final class Admission implements FetchApproval {
  /**
   * Proof that a call may go ahead. Only {@link #admit} makes one, and no command starts without.
   */
  final class Admitted {
    private final Decision decision;
    private final boolean approved;

    private Admitted(Decision decision, boolean approved) {
      this.decision = decision;
      this.approved = approved;
    }

    /** The call, with the file rights that the profile gives. */
    AdmittedCall call() {
      return with(files);
    }

    /** The call as a command, with the credentials that its approval named. */
    AdmittedCall command() {
      FileRules rights =
          opensCredentials() ? files.lending(decision.temporaryAccess().paths()) : files;
      return with(call().readOnly() ? rights.readOnly() : rights.removing(decision.removedTrees()));
    }

    /** The secret variables that its approval named; null if it gets no credentials. */
    @Nullable List<String> secretVariables() {
      return opensCredentials() ? decision.temporaryAccess().variables() : null;
    }

    private boolean opensCredentials() {
      return approved && SessionPipeline.opensCredentials(decision, info.mode());
    }

    private AdmittedCall with(FileRules rights) {
      SessionInfo session = info.session();
      return new AdmittedCall(
          info.id(),
          session.id(),
          session.workspace(),
          info.caller().directory(),
          info.subject(),
          session.profile(),
          info.mode(),
          decision,
          guarantees,
          approved,
          info.caller().environment(),
          rights,
          prompts);
    }
  }

  /** The file rights that the profile gives, as of the call's start. */
  final FileRules files;

  final Guarantees guarantees;

  private final CallState state;
  private final CallInfo info;
  private final SessionPipeline pipeline;
  private final CallPrompts prompts;
  private volatile @Nullable Decision ownDecision;

  Admission(
      CallState state,
      SessionPipeline pipeline,
      CallPrompts prompts,
      FileRules files,
      Guarantees guarantees) {
    this.state = state;
    this.pipeline = pipeline;
    this.prompts = prompts;
    this.files = files;
    this.guarantees = guarantees;
    info = state.info;
  }

  @Override
  public Decision decide(Call call) {
    return pipeline.decide(call, info.mode(), files, state.log::hint);
  }

  Admitted admit(Call call, Decision decision) {
    return admit(call, decision, question -> question);
  }

  /**
   * Records the decision, and waits for the person if it asks.
   *
   * @param detail adds to the question what only the tool can show
   * @throws CallStopped if the call may not go ahead
   */
  Admitted admit(Call call, Decision decision, UnaryOperator<Question> detail) {
    ownDecision = decision;
    Ruling ruling = rule(call, decision, detail);
    state.stopIfInterrupted();
    if (ruling.denial() != null) {
      throw new CallStopped(state.log.refuse(ruling.denial()));
    }
    return new Admitted(decision, ruling.approved() || decision.has(Decision.Term.PREAPPROVED));
  }

  /** Records a decision that the caller's own dialog settles. It can start no command. */
  AdmittedCall refer(Call call, Decision decision) {
    ownDecision = decision;
    state.log.record("decision", pipeline.describe(call, decision, info.mode()));
    return new Admitted(decision, false).call();
  }

  /** The decision about the call itself, once there is one. */
  @Nullable Decision ownDecision() {
    return ownDecision;
  }

  @Nullable Denial judgeRedirect(String url) {
    Call next = Call.fetch(url, info.caller().directory());
    return rule(next, decide(next), question -> question).denial();
  }

  @Override
  public @Nullable Denial judgeFetch(String url, List<String> approvedHosts) {
    Call fetch = Call.fetch(url, info.caller().directory());
    Decision decision = decide(fetch);
    if (decision.verdict() == Verdict.ASK
        && approvedHosts.stream()
            .anyMatch(host -> HostPattern.parse(host).matches(Endpoint.ofUrl(url)))) {
      return null;
    }
    List<String> details = List.of("wanted by: " + info.subject());
    return rule(fetch, decision, question -> question.withDetails(details)).denial();
  }

  @Override
  public boolean mayAllowMore() {
    return prompts.canAsk() || pipeline.allowsSomeFetch();
  }

  /** Records the decision about one request of the command, and asks if it says so. */
  @Override
  public @Nullable Denial judgeRequest(Call request, Decision decision, List<String> details) {
    return rule(request, decision, question -> question.withDetails(details)).denial();
  }

  /** Records a request that the proxy sends on. Throws if it cannot. */
  @Override
  public void recordRequest(Json fields) {
    state.log.record("request", fields);
  }

  /** No denial means that it may go ahead, and {@code approved} that the person said so. */
  private record Ruling(@Nullable Denial denial, boolean approved) {}

  private Ruling rule(Call call, Decision decision, UnaryOperator<Question> detail) {
    state.log.record("decision", pipeline.describe(call, decision, info.mode()));
    if (decision.verdict() == Verdict.DENY) {
      return new Ruling(
          info.session().refused.note(decision.denial(call.tool()), decision.causes()), false);
    }
    Question question = pipeline.question(call, decision, info.mode());
    if (decision.verdict() == Verdict.ALLOW && !prompts.wasRefused(question)) {
      return new Ruling(null, false);
    }
    Answer answer = prompts.ask(prompts.canAsk() ? detail.apply(question) : question).join();
    if (answer.isYes()) {
      return new Ruling(null, true);
    }
    String reason = decision.reason() + ", and " + answer.whyNot();
    String remedy = prompts.remedy(answer, call.tool(), decision);
    Denial denial = SessionPipeline.denial(call, decision, reason, remedy);
    boolean unanswered = answer == Answer.NOBODY || answer == Answer.EXPIRED;
    return new Ruling(
        unanswered && decision.isGrantable()
            ? info.session().refused.noteUnanswered(denial, decision, question)
            : denial,
        false);
  }
}
