package dev.plinth.supervisor.session;

import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.util.List;
import java.util.Map;

/** The ledger's fields for the end of a call, and of the job that it left behind. */
final class OutcomeRecords {
  private static final int MAX_PATHS = 100;

  private OutcomeRecords() {}

  static Json ofCall(Tool tool, String subject, boolean started, CallResult result) {
    Outcome outcome = result.outcome();
    Guarantees host = result.guarantees();
    Json fields =
        new Json()
            .put("tool", tool.label())
            .put("subject", subject)
            .put("outcome", outcome.label())
            .put("status", outcome.exitStatus())
            .put("started", started)
            .put("limit", Report.limitOf(outcome))
            .put("message", outcome.message())
            .put("tier", host == null ? null : host.tier())
            .put("denials", result.denialCount());
    return withChanges(Report.withCosts(fields, result), result.changes());
  }

  static Json ofJob(Map<String, CallResult.Change> changes) {
    return withChanges(new Json().put("state", "ended"), changes);
  }

  private static Json withChanges(Json fields, Map<String, CallResult.Change> changes) {
    fields.put("changes", changes.size());
    for (CallResult.Change kind : CallResult.Change.values()) {
      List<String> paths =
          changes.keySet().stream()
              .filter(path -> changes.get(path) == kind)
              .limit(MAX_PATHS)
              .toList();
      fields.put(Report.label(kind), paths.isEmpty() ? null : paths);
    }
    return fields;
  }
}
