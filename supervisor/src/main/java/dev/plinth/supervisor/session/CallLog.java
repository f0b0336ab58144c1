package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Json;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Tells the caller and the ledger what happens in one call. */
final class CallLog {
  final Notices notices;

  private final CallInfo call;
  private final SessionLog ledger;
  private final ModeControl modes;
  private final IncidentalDenials incidental;
  private final List<Predicate<Denial>> harmless = new CopyOnWriteArrayList<>();

  private volatile Supplier<CallLog> audience = () -> this;

  CallLog(CallInfo call, SessionLog ledger, ModeControl modes) {
    this.call = call;
    this.ledger = ledger;
    this.modes = modes;
    incidental = new IncidentalDenials(call.session().where().home());
    notices = new Notices(call.caller().notices());
  }

  void ignore(List<Predicate<Denial>> denials) {
    harmless.addAll(denials);
  }

  void deny(Denial denial) {
    if (harmless.stream().noneMatch(test -> test.test(denial)) && !incidental.hold(denial)) {
      audience.get().tell(call.session().refused.note(denial));
    }
  }

  /** The command has ended. What it shrugged off goes only to the ledger. */
  void settle(boolean succeeded) {
    for (Denial denial : incidental.release()) {
      if (succeeded) {
        recordOrHint("denial", Report.describe(denial));
      } else {
        tell(call.session().refused.note(denial));
      }
    }
  }

  /** From now on, each denial goes to whichever log this gives. */
  void forwardTo(Supplier<CallLog> other) {
    audience = other;
  }

  private void tell(Denial denial) {
    if (notices.deny(denial)) {
      recordOrHint(
          "denial", Report.describe(denial).put("allow", call.session().refused.commandIn(denial)));
      if (modes.modeState().planFirst()) {
        hint(
            "plan first is on, so nothing can change until a plan is approved. In a session, send one with `plinth plan submit`.");
      }
    }
  }

  Outcome refuse(Denial raw) {
    Denial denial = call.session().refused.note(raw);
    deny(denial);
    return new Outcome.Refused(denial);
  }

  void hint(String text) {
    notices.hint(text);
  }

  void record(String event, Json fields) {
    ledger.record(event, call.id(), fields, call.caller().environment());
  }

  void recordOrHint(String event, Json fields) {
    try {
      record(event, fields);
    } catch (PlinthException e) {
      hint(String.valueOf(e.getMessage()));
    }
  }
}
