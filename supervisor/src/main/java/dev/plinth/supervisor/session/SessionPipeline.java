package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.files.FileScope;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.approval.Grant;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.approval.SessionGrants;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.windows.WindowsFileRules;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.DecisionContext;
import dev.plinth.supervisor.pipeline.Grants;
import dev.plinth.supervisor.pipeline.Pipeline;
import dev.plinth.supervisor.pipeline.Stage;
import dev.plinth.supervisor.pipeline.TemporaryAccess;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts a session's calls to the pipeline, and turns its decisions into questions and records. */
final class SessionPipeline {
  /** Stands for the one card of {@code asks-first}. */
  private static final Grant CARD =
      new Grant("asks-first", "reach outside the folder, change git history");

  private static final Set<Effect> LOCAL =
      Set.of(Effect.READ, Effect.WRITE, Effect.INSTRUCTIONS, Effect.DELETE, Effect.DESTRUCTIVE_GIT);

  private final Session session;
  private final Pipeline pipeline;

  SessionPipeline(Session session, Pipeline pipeline) {
    this.session = session;
    this.pipeline = pipeline;
  }

  Decision decide(Call call, Mode mode, FileScope files, Consumer<String> trouble) {
    SessionGrants sessionGrants = session.sessionGrants();
    Set<Grant> granted = sessionGrants.granted(trouble);
    Grants grants =
        new Grants(
            (tool, subject) -> granted.contains(grant(call, tool, subject)),
            sessionGrants.coversEveryShellCall(),
            granted.contains(CARD));
    return pipeline.decide(
        call,
        new DecisionContext(
            session.profile(),
            mode,
            session.services().nest().home(),
            session.workspace(),
            WindowsFileRules.around(files),
            grants,
            session.guarantees(),
            files::isRootInstructionFile));
  }

  LaunchCallbacks.@Nullable ProgramRules programs() {
    return pipeline.programRules(session.profile());
  }

  /** Whether a rule or an earlier answer lets some host through without a prompt. */
  boolean allowsSomeFetch() {
    return session.profile().texts(Key.ALLOW).stream()
            .anyMatch(rule -> Rule.parse(rule).tool() == Tool.FETCH)
        || session.sessionGrants().granted(ignored -> {}).stream()
            .anyMatch(grant -> grant.equals(CARD) || grant.tool().equals(Tool.FETCH.label()));
  }

  Question question(Call call, Decision decision, Mode mode) {
    String tool = call.tool().label();
    Question question =
        Question.of(tool, decision.shown(), decision.reason(), decision.effect().label())
            .withDetails(details(decision, mode));
    if (decision.isGrantable() && decision.has(Decision.Term.SESSION_CARD)) {
      return question.remembered(Question.Memory.ONCE_PER_SESSION, List.of(CARD));
    }
    List<Grant> grants =
        decision.needs().stream()
            .map(need -> grant(call, need.tool(), need.subject()))
            .distinct()
            .toList();
    if (decision.isGrantable()) {
      return question.remembered(Question.Memory.CHOSEN, grants);
    }
    return grants.isEmpty() ? question : question.remembered(Question.Memory.NEVER, grants);
  }

  /** A saved answer outlasts its tier, and one about a contained command must not cover more. */
  private Grant grant(Call call, Tool tool, String subject) {
    boolean turnedOff =
        call.tool() == Tool.SH && HostSystem.LINUX.isCurrent() && !session.guarantees().contained();
    return new Grant((turnedOff ? "uncontained-" : "") + tool.label(), subject);
  }

  /**
   * Whether a yes lends credentials. One that only the mode wanted, or about local files, does not.
   */
  static boolean lends(Decision decision, Mode mode) {
    return mode != Mode.YOLO
        && (decision.stage() == Stage.ASK || decision.has(Decision.Term.PREAPPROVED))
        && !LOCAL.contains(decision.effect());
  }

  /** The denial for a question that got no yes. */
  static Denial denial(Call call, Decision decision, String reason, String remedy) {
    Denial plain = decision.denial(call.tool());
    boolean namesHost = call.tool() == Tool.FETCH && !decision.needs().isEmpty();
    String resource = namesHost ? decision.needs().get(0).subject() : plain.resource();
    return new Denial(plain.kind(), resource, plain.rule(), reason, remedy);
  }

  static Json describe(Call call) {
    // A secret can be known by the word before it, so masking the words one by one would miss it.
    boolean plain = !call.argv().isEmpty() && Secrets.mask(call.subject()).equals(call.subject());
    return new Json()
        .put("tool", call.tool().label())
        .put("subject", call.subject())
        .put("argv", plain ? call.argv() : null)
        .put("cwd", OsText.of(call.directory()));
  }

  static Json describe(Decision decision, Json json) {
    return json.put("decision", decision.verdict().label())
        .put("stage", decision.stage().label())
        .put("rule", decision.rule())
        .put("reason", decision.reason())
        .put("effect", decision.effect().label());
  }

  private List<String> details(Decision decision, Mode mode) {
    List<String> lines = new ArrayList<>();
    // The reason names one part, and a yes covers them all.
    if (decision.needs().size() > 1) {
      decision.needs().stream()
          .filter(need -> need.effect().alwaysAsks())
          .forEach(need -> lines.add(need.subject() + ": " + need.effect().clause()));
    }
    if (decision.has(Decision.Term.NEEDS_ROOT)) {
      lines.add("it needs root, which a yes does not give: if you want it done, run it yourself");
    }
    TemporaryAccess loan = decision.loan();
    Set<String> lent = new LinkedHashSet<>(loan.hosts());
    if (lends(decision, mode)) {
      Profile profile = session.profile();
      List.of(
              loan.paths(),
              profile.texts(Key.LEND_PATHS),
              loan.variables(),
              profile.texts(Key.LEND_VARIABLES))
          .forEach(lent::addAll);
    }
    if (!lent.isEmpty()) {
      lines.add("a yes lends this call " + String.join(", ", lent));
    }
    return lines;
  }
}
