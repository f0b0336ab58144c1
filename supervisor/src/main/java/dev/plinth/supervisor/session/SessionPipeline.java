package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.files.FileRules;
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
record SessionPipeline(
    SessionInfo session, SessionGrants sessionGrants, SessionSandbox sandboxes, Pipeline pipeline) {
  /** Stands for the one prompt of {@code asks-first}. */
  private static final Grant ASKS_FIRST =
      new Grant("asks-first", "reach outside the folder, change git history");

  private static final Set<Effect> LOCAL =
      Set.of(Effect.READ, Effect.WRITE, Effect.INSTRUCTIONS, Effect.DELETE, Effect.DESTRUCTIVE_GIT);

  Decision decide(Call call, Mode mode, FileRules files, Consumer<String> trouble) {

    Set<Grant> granted = sessionGrants.granted(trouble);
    Grants grants =
        new Grants(
            (tool, subject) -> granted.contains(grant(call, tool, subject)),
            sessionGrants.coversEveryShellCall(),
            granted.contains(ASKS_FIRST));
    return pipeline.decide(
        call,
        new DecisionContext(
            session.profile(),
            mode,
            session.where().home(),
            session.workspace(),
            WindowsFileRules.around(files),
            grants,
            sandboxes.guarantees(),
            files::isRootInstructionFile));
  }

  LaunchCallbacks.@Nullable ProgramRules programs() {
    return pipeline.programRules(session.profile());
  }

  /** Whether a rule or an earlier answer lets some host through without a prompt. */
  boolean allowsSomeFetch() {
    return session.profile().texts(Key.ALLOW).stream()
            .anyMatch(rule -> Rule.parse(rule).tool() == Tool.FETCH)
        || sessionGrants.granted(ignored -> {}).stream()
            .anyMatch(grant -> grant.equals(ASKS_FIRST) || grant.tool().equals(Tool.FETCH.label()));
  }

  Question question(Call call, Decision decision, Mode mode) {
    String tool = call.tool().label();
    Question question =
        Question.of(tool, decision.shown(), decision.reason(), decision.effect().label())
            .withDetails(details(decision, mode));
    if (decision.isGrantable() && decision.has(Decision.Term.WHOLE_SESSION)) {
      return question.remembered(Question.Memory.ONCE_PER_SESSION, List.of(ASKS_FIRST));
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
        call.tool() == Tool.SH
            && HostSystem.LINUX.isCurrent()
            && !sandboxes.guarantees().contained();
    return new Grant((turnedOff ? "uncontained-" : "") + tool.label(), subject);
  }

  /**
   * Whether approval opens credentials. It does not if the mode caused the prompt, or if the prompt
   * is about local files.
   */
  static boolean opensCredentials(Decision decision, Mode mode) {
    return mode != Mode.YOLO
        && (decision.stage() == Stage.ASK || decision.has(Decision.Term.PREAPPROVED))
        && !LOCAL.contains(decision.effect());
  }

  /** The denial for a question that was not approved. */
  static Denial denial(Call call, Decision decision, String reason, String remedy) {
    Denial plain = decision.denial(call.tool());
    boolean namesHost = call.tool() == Tool.FETCH && !decision.needs().isEmpty();
    String resource = namesHost ? decision.needs().get(0).subject() : plain.resource();
    return new Denial(plain.kind(), resource, plain.rule(), reason, remedy);
  }

  /** The fields of a decision's record in the ledger. */
  Json describe(Call call, Decision decision, Mode mode) {
    // A secret can be known by the word before it, so masking the words one by one would miss it.
    boolean plain = !call.argv().isEmpty() && Secrets.mask(call.subject()).equals(call.subject());
    Json fields =
        new Json()
            .put("tool", call.tool().label())
            .put("subject", call.subject())
            .put("argv", plain ? call.argv() : null)
            .put("cwd", OsText.of(call.directory()))
            .put("mode", mode.label())
            .put("profile", session.profile().name());
    return describe(decision, fields);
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
    // The reason names one part, and approval covers them all.
    if (decision.needs().size() > 1) {
      decision.needs().stream()
          .filter(need -> need.effect().alwaysAsks())
          .forEach(need -> lines.add(need.subject() + ": " + need.effect().clause()));
    }
    if (decision.has(Decision.Term.NEEDS_ROOT)) {
      lines.add(
          "it needs root, which approval does not give: if you want it done, run it yourself");
    }
    TemporaryAccess access = decision.temporaryAccess();
    Set<String> opened = new LinkedHashSet<>(access.hosts());
    if (opensCredentials(decision, mode)) {
      Profile profile = session.profile();
      List.of(
              access.paths(),
              profile.texts(Key.LEND_PATHS),
              access.variables(),
              profile.texts(Key.LEND_VARIABLES))
          .forEach(opened::addAll);
    }
    if (!opened.isEmpty()) {
      lines.add("approval lends this call " + String.join(", ", opened));
    }
    return lines;
  }
}
