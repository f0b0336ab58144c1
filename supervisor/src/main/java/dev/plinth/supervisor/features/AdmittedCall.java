package dev.plinth.supervisor.features;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What is known of a call that may go ahead.
 *
 * @param callId unique across supervisors, safe as a file name, and sorts by time
 * @param workspace resolved and absolute
 * @param subject the command line, or the path of a write
 * @param mode the mode in force, which is plan while a plan awaits approval
 * @param approved whether the person approved this very call, now or by an exact pre-approval
 * @param callerEnvironment with its secrets, so never give it to a command
 * @param files the call's own file rights
 */
public record AdmittedCall(
    String callId,
    String sessionId,
    Path workspace,
    Path directory,
    String subject,
    Profile profile,
    Mode mode,
    Decision decision,
    Guarantees guarantees,
    boolean approved,
    Map<String, String> callerEnvironment,
    FileRules files,
    CallChannel channel) {
  /** True when nothing but temp may change: in plan mode, and for a safe read that runs unasked. */
  public boolean readOnly() {
    return mode == Mode.PLAN || decision.has(Decision.Term.READ_ONLY);
  }

  /** The hosts that its approval opened to this call. */
  public List<String> approvedHosts() {
    return approved ? decision.temporaryAccess().hosts() : List.of();
  }
}
