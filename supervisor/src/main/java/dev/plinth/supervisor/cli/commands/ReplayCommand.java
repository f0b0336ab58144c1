package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.ledger.LedgerReader;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code plinth replay}. */
@Command(
    name = "replay",
    description = {
      "Show which recorded decisions another profile or mode would change.",
      "Runs nothing. Without --profile it uses today's config; without --mode, each call's own."
    },
    footer = {
      "%nExamples:",
      "  plinth replay --mode auto",
      "  plinth replay --profile strict --json"
    })
public final class ReplayCommand extends Subcommand {
  private static final int DAMAGED = 1;

  @Mixin private final ModeOption mode = new ModeOption();
  @Mixin private final ProfileOption profile = new ProfileOption();

  @Option(names = "--session", paramLabel = "ID", description = "Only this session's calls.")
  private @Nullable String session;

  @Option(names = "--workspace", paramLabel = "DIR", description = "Only this workspace's calls.")
  private @Nullable Path workspace;

  @Option(names = "--json", description = "Print each change as JSON, one a line.")
  private boolean json;

  @Override
  protected int run() {
    // A mistyped profile is an error even if the ledger is empty.
    preview(null, mode.value().orElse(null));
    Replay replay = new Replay();
    LedgerReader reader = new LedgerReader(nest());
    LedgerReader.Verification found = reader.read(replay::consider);
    if (!json) {
      println("%d of %d decisions would change.".formatted(replay.changed, replay.replayed));
    }
    if (replay.skipped > 0) {
      warn(
          replay.skipped
              + " more were left out: the record is cut short, or its workspace is gone.");
    }
    found.problems().forEach(problem -> warn(reader.file() + ", " + problem));
    return found.intact() ? 0 : DAMAGED;
  }

  private Session preview(@Nullable Path root, @Nullable Mode wanted) {
    return supervisor()
        .preview(
            new SessionOptions(
                invocation().directory(),
                invocation().environment(),
                root,
                profile.value().orElse(null),
                wanted));
  }

  /** One pass over the ledger. */
  private final class Replay {
    private final Map<String, Session> previews = new HashMap<>();
    private int replayed;
    private int changed;
    private int skipped;

    void consider(Json record) {
      if (!record.text("event").equals("decision")
          || (session != null && !record.text("session").equals(session))) {
        return;
      }
      Path root = OsText.path(record.text("workspace"));
      if (workspace != null && !root.equals(workspace.normalize())) {
        return;
      }
      if (record.flag("truncated") || !Files.isDirectory(root)) {
        skipped++;
        return;
      }
      Mode wanted = mode.value().orElseGet(() -> Mode.parse(record.text("mode")));
      Decision now =
          previews
              .computeIfAbsent(wanted + " " + root, key -> preview(root, wanted))
              .check(callOf(record), null);
      replayed++;
      if (!now.verdict().label().equals(record.text("decision"))) {
        changed++;
        show(record, now);
      }
    }

    private Call callOf(Json record) {
      return new Call(
          Tool.parse(record.text("tool")),
          record.text("subject"),
          record.list("argv", String.class),
          OsText.path(record.text("cwd")),
          invocation().environment());
    }

    private void show(Json record, Decision now) {
      if (json) {
        Json change = new Json();
        for (String field : List.of("time", "session", "call", "workspace", "tool", "subject")) {
          change.put(field, record.text(field));
        }
        change.put("was", record.text("decision")).put("decision", now.verdict().label());
        println(
            change
                .put("stage", now.stage().label())
                .put("rule", now.rule())
                .put("reason", now.reason())
                .toString());
        return;
      }
      String verdicts = record.text("decision") + " -> " + now.verdict().label();
      println(
          SafeText.line(
              "%s  %-14s %s(%.200s)  [%s]"
                  .formatted(
                      record.text("time"),
                      verdicts,
                      record.text("tool"),
                      record.text("subject"),
                      now.rule())));
    }
  }
}
