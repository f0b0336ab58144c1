package dev.plinth.supervisor.session;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.ledger.Ledger;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a session's records to the ledger, with secrets masked. */
record SessionLog(Ledger ledger, SessionInfo session) {
  void record(String event, Json fields) {
    record(event, null, fields, session.where().environment());
  }

  /** For what the person does, which belongs to a session only if one is open. */
  void recordForPerson(String event, Json fields) {
    fields.put("workspace", OsText.of(session.workspace()));
    ledger.append(event, session.lasting() ? session.id() : null, null, fields, Secrets::mask);
  }

  void record(String event, @Nullable String call, Json fields, Map<String, String> environment) {
    Json all = new Json().put("workspace", OsText.of(session.workspace()));
    fields.fields().forEach(all::put);
    ledger.append(event, session.id(), call, all, text -> Secrets.mask(text, environment));
  }
}
