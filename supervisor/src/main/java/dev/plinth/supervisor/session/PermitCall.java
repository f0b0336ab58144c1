package dev.plinth.supervisor.session;

import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.pipeline.Call;
import java.util.Objects;

/** A call that is only judged and recorded, because an agent's own tool does the work. */
final class PermitCall extends ActiveCall {
  private final Call call;

  PermitCall(Session session, Caller caller, Call call, Mode mode) {
    super(session, caller, call.tool(), call.subject(), mode, null);
    this.call = call;
  }

  @Override
  Outcome work() {
    return Objects.requireNonNullElse(admit(call, question -> question), new Outcome.Exited(0));
  }
}
