package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.approval.PromptQueue;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.session.ModeState;
import dev.plinth.supervisor.session.Report;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth status}. */
@Command(
    name = "status",
    description = "Show the mode, profile, tier and grants of a session, or of a new run here.")
public final class StatusCommand extends Subcommand {
  @Mixin private final SessionOption session = new SessionOption();
  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  protected int run() {
    Session subject = subject();
    Guarantees guarantees = subject.guarantees();
    List<String> always =
        supervisor().grants().entries(subject.workspace()).stream()
            .map(entry -> entry.grant().toString())
            .toList();
    List<String> pending =
        supervisor().promptQueue().pending().stream()
            .map(PromptQueue.Pending::prompt)
            .filter(prompt -> !subject.isLasting() || prompt.sessionId().equals(subject.id()))
            .map(prompt -> prompt.question().subject())
            .toList();
    List<String> allowed =
        subject.profileControl().added().stream()
            .map(entry -> entry.key() + " " + entry.value())
            .toList();
    String stale = subject.profileControl().staleness();
    if (json) {
      Json status = new Json().put("version", 1);
      SessionCommand.describe(subject).fields().forEach(status::put);
      Report.describe(guarantees, status)
          .put("session_grants", subject.sessionGrants().allowed())
          .put("session_refusals", subject.sessionGrants().refused())
          .put("always_grants", always)
          .put("allowed", allowed)
          .put("profile_changed", stale != null)
          .put("pending", pending);
      println(status.toString());
      return 0;
    }
    ModeState modeState = subject.modeControl().modeState();
    row("session", List.of(subject.isLasting() ? subject.id() : "none; each run is its own"));
    row("workspace", List.of(OsText.of(subject.workspace())));
    row("mode", List.of(ModeCommand.show(modeState)));
    row("plan", modeState.awaitsApproval() ? List.of("awaits `plinth plan approve`") : List.of());
    row("profile", List.of(subject.profile().name()));
    row("changed", stale == null ? List.of() : List.of(stale));
    row("allowed", allowed);
    row("tier", List.of(guarantees.tier()));
    row("limits", guarantees.limits());
    List<String> grants = new ArrayList<>();
    subject.sessionGrants().allowed().forEach(grant -> grants.add("session: " + grant));
    always.forEach(grant -> grants.add("always: " + grant));
    row("grants", grants.isEmpty() ? List.of("none") : grants);
    row("refused", subject.sessionGrants().refused());
    row("jobs", subject.jobs().stream().map(job -> job.id() + " " + job.command()).toList());
    row("pending", pending);
    return 0;
  }

  private Session subject() {
    boolean hypothetical = profile.value().isPresent() || workspace.value().isPresent();
    Session live =
        hypothetical && session.value().isEmpty()
            ? null
            : SessionChoice.find(supervisor(), session.value().orElse(null), invocation());
    return live != null
        ? live
        : supervisor()
            .preview(
                new SessionOptions(
                    invocation().directory(),
                    invocation().environment(),
                    workspace.value().orElse(null),
                    profile.value().orElse(null),
                    null));
  }

  private void row(String name, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      println("%-10s %s".formatted(i == 0 ? name : "", SafeText.line(values.get(i))));
    }
  }
}
