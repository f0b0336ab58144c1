package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.FileToolCalls.AgentWrite;
import dev.plinth.supervisor.session.FileToolCalls.Expectation;
import dev.plinth.supervisor.session.SearchReach;
import dev.plinth.supervisor.session.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Judges the file and fetch calls of one tool, which the agent then performs itself.
 *
 * @param contained whether the agent runs inside the session
 * @param gone completes when the agent no longer waits, which withdraws any prompt
 */
record OwnWorkJudge(
    HookPayload payload,
    AgentSettings settings,
    Session session,
    boolean contained,
    CompletableFuture<?> gone) {
  HookAnswer rule(ToolIntent.OwnWork work) {
    Map<Call, Decision> decisions = new LinkedHashMap<>();
    for (String path : work.deleted()) {
      // The write tool cannot delete, so only rm tells whether someone's work would be lost.
      Call removal = Call.argv(List.of("rm", "--", path), payload.directory(), Map.of());
      Decision decision = check(removal);
      if (decision.covers(Effect.DELETE)) {
        decisions.put(removal, decision);
      }
    }
    work.calls().forEach(call -> decisions.put(call, check(call)));
    Set<Call> inReach = new HashSet<>();
    if (decisions.values().stream().noneMatch(decision -> decision.verdict() == Verdict.DENY)) {
      work.searches().stream()
          .flatMap(search -> SearchReach.restrictedFiles(session, search).stream())
          .forEach(file -> inReach.add(Call.read(OsText.of(file), payload.directory())));
    }
    inReach.forEach(call -> decisions.put(call, check(call)));
    // The strictest first, so that nobody is asked about a call that is denied anyway.
    List<Map.Entry<Call, Decision>> parts = new ArrayList<>(decisions.entrySet());
    parts.sort(Comparator.comparing(part -> part.getValue().verdict() != Verdict.DENY));
    boolean dialog = payload.hasDialog() && !session.profile().unattended();
    Set<String> seen = new HashSet<>();
    List<Question> questions = new ArrayList<>();
    for (Map.Entry<Call, Decision> part : parts) {
      Call call = part.getKey();
      Decision decision = part.getValue();
      if (!seen.add(decision.verdict() + decision.shown())) {
        continue;
      }
      boolean referred = dialog && decision.verdict() == Verdict.ASK;
      Expectation expected = work.written().get(call);
      Denial denial = null;
      if (expected != null) {
        denial = session.fileTools().permit(caller(), asWrite(call), expected, referred, gone);
        if (referred) {
          questions.add(session.fileTools().question(call, decision));
        }
      } else if (referred) {
        questions.add(session.refer(caller(), call, decision, null));
      } else {
        denial = session.permit(payload.caller(settings.environment(), gone), call, null);
      }
      if (denial != null) {
        return HookAnswer.deny(inReach.contains(call) ? ofSearch(denial) : denial);
      }
    }
    return questions.isEmpty() ? HookAnswer.NO_OBJECTION : HookAnswer.ask(questions, null);
  }

  private Decision check(Call call) {
    return call.tool() == Tool.WRITE
        ? session.fileTools().check(asWrite(call))
        : session.check(call, null);
  }

  private AgentWrite asWrite(Call call) {
    // The write is awaited for long, and must not hold on to the whole payload.
    AgentSettings own = settings;
    Path workspace = session.workspace();
    String transcript = payload.transcript();
    return new AgentWrite(
        call, file -> AgentNotes.include(file, own, workspace, transcript), contained);
  }

  /** For a call that outlasts the hook. */
  private Caller caller() {
    return payload.caller(settings.environment(), new CompletableFuture<>());
  }

  private static Denial ofSearch(Denial file) {
    String reason = "a file in its reach is restricted (" + file.reason() + ")";
    return new Denial(file.kind(), "the search", file.rule(), reason, SearchReach.REMEDY);
  }
}
