package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Quantities;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.features.undo.FileTotals;
import dev.plinth.supervisor.features.undo.journal.JournalHeader;
import dev.plinth.supervisor.ledger.LedgerReader;
import dev.plinth.supervisor.ledger.LogLine;
import dev.plinth.supervisor.ledger.Summary;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code plinth log}. */
@Command(
    name = "log",
    description = "Show, sum up or verify the ledger of decisions, answers, denials and outcomes.",
    footer = {
      "%nExamples:",
      "  plinth log --summary --since 12h",
      "  plinth log --refused --json",
      "  plinth log --follow --session ID",
      "  plinth log --verify"
    })
public final class LogCommand extends Subcommand {
  private static final int DEFAULT_LIMIT = 100;
  private static final int DAMAGED = 1;

  /** Records are in the order of their times, unless the clock was corrected. */
  private static final Duration CLOCK_SLACK = Duration.ofMinutes(5);

  @Option(names = "--session", paramLabel = "ID", description = "Only this session.")
  private @Nullable String session;

  @Option(names = "--call", paramLabel = "ID", description = "Only this call.")
  private @Nullable String call;

  @Option(names = "--workspace", paramLabel = "DIR", description = "Only this workspace.")
  private @Nullable Path workspace;

  @Option(
      names = "--event",
      paramLabel = "NAME",
      description = "Only records such as decision, answer, denial or outcome.")
  private @Nullable String event;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Only since a while ago (12h), a date, or a time with its offset.")
  private @Nullable String since;

  @Option(names = "--refused", description = "Only refused calls and denials.")
  private boolean refused;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "The newest N records; 0 for all. Default: 100, and all with --json alone.")
  private @Nullable Integer limit;

  @Option(names = "--json", description = "Print JSON, one record a line.")
  private boolean json;

  @Option(names = "--summary", description = "Sum up what ran, changed and was refused.")
  private boolean summary;

  @Option(names = "--follow", description = "Go on showing records as they are written.")
  private boolean follow;

  @Option(names = "--verify", description = "Check the hash chain. Exits 1 if it is broken.")
  private boolean verify;

  @Override
  protected int run() throws InterruptedException {
    if (follow && (summary || verify)) {
      return fail("--follow cannot be combined with --summary or --verify.");
    }
    LedgerReader reader = new LedgerReader(nest());
    if (verify) {
      return verify(reader);
    }
    int most = limit != null ? limit : (json && !follow) ? 0 : DEFAULT_LIMIT;
    if (most < 0) {
      return fail("--limit takes a number of records, or 0 for all.");
    }
    Instant start = since == null ? null : moment(since);
    Predicate<Json> wanted = filter(start);
    Summary sum = new Summary();
    Deque<Json> newest = new ArrayDeque<>();
    LedgerReader.Verification found =
        reader.read(
            startOf(reader, wanted, start, summary ? 0 : most),
            record -> {
              if (!wanted.test(record)) {
                return;
              }
              if (summary) {
                sum.add(record);
              } else if (most == 0) {
                show(record);
              } else if (newest.add(record) && newest.size() > most) {
                newest.remove();
              }
            });
    newest.forEach(this::show);
    if (summary) {
      countLines(sum, start);
      println(json ? sum.json().toString() : String.join("\n", sum.lines()));
    }
    Consumer<String> problems = problem -> warn(reader.file() + ", " + problem);
    found.problems().forEach(problems);
    if (follow) {
      reader.follow(
          found,
          record -> {
            if (wanted.test(record)) {
              show(record);
            }
          },
          problems,
          invocation().disconnected());
    }
    return found.intact() ? 0 : DAMAGED;
  }

  /** Only as much of the ledger is read as the answer needs. */
  private long startOf(
      LedgerReader reader, Predicate<Json> wanted, @Nullable Instant start, int most) {
    if (most == 0 && start == null && session == null) {
      return 0;
    }
    return reader.positionFor(
        () -> {
          AtomicInteger matches = new AtomicInteger();
          return record ->
              (most > 0 && wanted.test(record) && matches.incrementAndGet() >= most)
                  || (start != null && timeOf(record).isBefore(start.minus(CLOCK_SLACK)))
                  || (session != null
                      && has(record, "session", session)
                      && has(record, "event", "session")
                      && has(record, "state", "started"));
        });
  }

  private void countLines(Summary sum, @Nullable Instant start) {
    Predicate<JournalHeader> wanted =
        header ->
            (session == null || header.session().equals(session))
                && (call == null
                    || header.call().equals(call)
                    || header.call().startsWith(call + "-"))
                && (start == null || !header.time().isBefore(start));
    if (event == null && !refused) {
      for (String place : sum.workspaces()) {
        FileTotals.of(nest(), OsText.path(place), wanted)
            .ifPresent(files -> sum.addTotals(place, files));
      }
    }
  }

  private static Instant timeOf(Json record) {
    return Instant.parse(record.text("time"));
  }

  private void show(Json record) {
    println(json ? record.toString() : LogLine.of(record));
  }

  private int verify(LedgerReader reader) {
    LedgerReader.Verification found = reader.verify();
    if (json) {
      println(
          new Json()
              .put("version", 1)
              .put("intact", found.intact())
              .put("records", found.records())
              .put("last_hash", found.lastHash())
              .put("problems", found.problems())
              .put("unfinished", found.unfinished())
              .toString());
    } else if (found.intact()) {
      println(
          "The ledger is intact: " + found.records() + " records, last hash " + found.lastHash());
      if (found.unfinished()) {
        println("It ends in part of a record, which the next call will set aside.");
      }
    } else {
      println("The ledger is damaged: " + SafeText.line(OsText.of(reader.file())));
      found.problems().forEach(problem -> println("  " + SafeText.line(problem)));
    }
    return found.intact() ? 0 : DAMAGED;
  }

  private Predicate<Json> filter(@Nullable Instant start) {
    String place = workspace == null ? null : OsText.of(LinkResolver.resolve(workspace));
    return record ->
        has(record, "session", session)
            && has(record, "call", call)
            && has(record, "workspace", place)
            && has(record, "event", event)
            && (!refused || has(record, "event", "denial"))
            && (start == null || !timeOf(record).isBefore(start));
  }

  private static boolean has(Json record, String field, @Nullable String value) {
    return value == null || record.text(field).equals(value);
  }

  private static Instant moment(String text) {
    try {
      if (!text.contains("-")) {
        return Instant.now().minus(Quantities.duration(text));
      }
      return text.contains("T")
          ? OffsetDateTime.parse(text).toInstant()
          : LocalDate.parse(text).atStartOfDay(ZoneId.systemDefault()).toInstant();
    } catch (DateTimeParseException | PlinthException e) {
      throw new PlinthException(
          "--since cannot read \""
              + text
              + "\". Write it like 12h, 2031-05-04 or 2031-05-04T22:00Z.",
          e);
    }
  }
}
