package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The file that {@code --report} names. Its place is fixed before the command can change it. */
public final class Report {
  private final Path file;

  private Report(Path file) {
    this.file = file;
  }

  /**
   * Settles where the report will go.
   *
   * @param rules null if none could be made, so that every link on the way is suspect
   * @throws PlinthException if it cannot or must not go there
   */
  static Report at(Path named, @Nullable FileRules rules) {
    Path folder = named.getParent();
    if (folder == null || !Files.isDirectory(folder)) {
      throw refusal(named, "its folder does not exist");
    }
    List<Path> links = LinkResolver.route(folder).links();
    Path real = LinkResolver.resolve(folder);
    Path file = real.resolve(named.getFileName());
    boolean replaceable =
        Files.isSymbolicLink(file) || Files.notExists(file) || Files.isRegularFile(file);
    if (!replaceable || real.startsWith("/proc") || real.equals(Path.of("/dev"))) {
      throw refusal(named, "it is not an ordinary file");
    }
    if (!Files.isWritable(real)) {
      throw refusal(named, "its folder is not writable");
    }
    boolean planted =
        links.stream()
            .anyMatch(link -> rules == null || rules.zoneOf(OsText.of(link)) != Zone.OUTSIDE);
    if (planted && (rules == null || rules.judgeWrite(OsText.of(file), Act.REPLACE) != null)) {
      throw refusal(named, "a link that a command could have made leads it to " + OsText.of(file));
    }
    Denial floor = rules == null ? null : rules.judgeTempWrite(OsText.of(file), Act.REPLACE);
    if (floor != null) {
      throw refusal(named, floor.reason());
    }
    return new Report(file);
  }

  void write(CallResult result, int umask) {
    try {
      for (Path folder : FileToolIo.missingParents(file)) {
        FileToolIo.makeDirectory(folder, umask);
      }
      FileToolIo.replace(file, (of(result) + "\n").getBytes(StandardCharsets.UTF_8), umask);
    } catch (IOException e) {
      throw refusal(file, e.getMessage() + "; the command may have changed that place");
    }
  }

  /** The result in the versioned form of docs/ledger.md. */
  public static Json of(CallResult result) {
    Outcome outcome = result.outcome();
    Json json = new Json().put("version", 1);
    CallResult.Identity call = result.call();
    if (call != null) {
      json.put("call", call.id())
          .put("session", call.sessionId())
          .put("workspace", OsText.of(call.workspace()))
          .put("mode", call.mode().label());
    }
    json.put("outcome", outcome.label())
        .put("status", outcome.exitStatus())
        .put("signal", outcome instanceof Outcome.Signalled ended ? ended.signal() : null)
        .put("limit", limitOf(outcome))
        .put("message", outcome.message());
    if (result.decision() != null) {
      json.put(
          "decision",
          describe(result.decision()).put("reason", Secrets.mask(result.decision().reason())));
    }
    if (result.guarantees() != null) {
      describe(result.guarantees(), json);
    }
    json.put("denials", result.denials().stream().map(Report::describe).toList())
        .put("denial_count", result.denialCount())
        .put("hints", result.hints())
        .put("removed_variables", result.removedVariables())
        .put(
            "changes",
            result.changes().entrySet().stream()
                .map(
                    entry ->
                        new Json()
                            .put("path", entry.getKey())
                            .put("change", label(entry.getValue())))
                .toList())
        .put("changes_complete", result.changesComplete());
    return withCosts(json, result);
  }

  static Json withCosts(Json json, CallResult result) {
    return json.put("wall_ms", result.wallTime().toMillis())
        .put("cpu_ms", result.usage().cpuTime().toMillis())
        .put("peak_memory_bytes", result.usage().peakMemoryBytes());
  }

  /** Adds the tier, and what it does not guarantee. */
  public static Json describe(Guarantees guarantees, Json json) {
    return json.put("tier", guarantees.tier())
        .put("contained", guarantees.contained())
        .put("not_guaranteed", guarantees.limits());
  }

  /** A decision, as the report's field of that name has it. */
  public static Json describe(Decision decision) {
    return SessionPipeline.describe(decision, new Json());
  }

  static Json describe(Denial denial) {
    return new Json()
        .put("kind", label(denial.kind()))
        .put("resource", denial.resource())
        .put("rule", denial.rule())
        .put("reason", denial.reason())
        .put("remedy", denial.remedy());
  }

  static @Nullable String limitOf(Outcome outcome) {
    if (outcome instanceof Outcome.LimitHit hit) {
      return hit.limit();
    }
    return outcome instanceof Outcome.TimedOut ? "timeout" : null;
  }

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Json describe(CallResult.Refusal refusal) {
    return describe(refusal.denial()).put("count", refusal.count());
  }

  private static PlinthException refusal(Path file, String why) {
    return new PlinthException(
        "cannot write the report to " + OsText.of(file) + ": " + why + ". Name another file.");
  }
}
