package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.SessionOption;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.TemporaryAccess;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth check}. */
@Command(
    name = "check",
    description = {
      "Explain what would be decided about a call, without running it.",
      "Answers as if a person were present. Exits 0 for allow, 3 for ask and 1 for deny."
    },
    footer = {
      "%nExamples:",
      "  plinth check --mode auto -c 'make test | tail'",
      "  plinth check --json --write .git/config"
    })
public final class CheckCommand extends Subcommand {
  @Mixin private final ModeOption mode = new ModeOption();
  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();
  @Mixin private final SessionOption session = new SessionOption();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(names = "-c", paramLabel = "STRING", description = "A shell command.")
  private @Nullable String script;

  @Option(names = "--read", paramLabel = "PATH", description = "A file to read.")
  private @Nullable String read;

  @Option(names = "--write", paramLabel = "PATH", description = "A file to write.")
  private @Nullable String write;

  @Option(names = "--fetch", paramLabel = "URL", description = "A URL to fetch.")
  private @Nullable String fetch;

  @Parameters(paramLabel = "ARGV", description = "After --, a program and its arguments.")
  private @Nullable List<String> argv;

  @Override
  protected int run() {
    List<Call> calls = calls();
    if (calls.size() != 1) {
      return fail(
          "give one call to check: -c STRING, --read PATH, --write PATH, --fetch URL or -- ARGV.");
    }
    Session subject = subject();
    subject.profile().notices().forEach(this::warn);
    Decision decision =
        subject.forecast(calls.get(0), subject.isLasting() ? mode.value().orElse(null) : null);
    if (json) {
      println(toJson(decision).toString());
    } else {
      explain(decision);
    }
    return switch (decision.verdict()) {
      case ALLOW -> 0;
      case ASK -> 3;
      case DENY -> 1;
    };
  }

  private List<Call> calls() {
    Path here = invocation().directory();
    Map<String, String> environment = invocation().environment();
    return Stream.of(
            script == null ? null : Call.script(script, here, environment),
            argv == null || argv.isEmpty() ? null : Call.argv(argv, here, environment),
            read == null ? null : Call.read(read, here),
            write == null ? null : Call.write(write, here),
            fetch == null ? null : Call.fetch(fetch, here))
        .filter(Objects::nonNull)
        .toList();
  }

  private Session subject() {
    Map<String, String> environment = invocation().environment();
    boolean hypothetical = profile.value().isPresent() || workspace.value().isPresent();
    if (hypothetical && session.value().isPresent()) {
      throw new PlinthException(
          "a session's profile and workspace are fixed. Leave out --session, or --profile and --workspace.");
    }
    Session live =
        hypothetical ? null : supervisor().named(session.value().orElse(null), environment);
    return live != null
        ? live
        : supervisor()
            .preview(
                new SessionOptions(
                    invocation().directory(),
                    environment,
                    workspace.value().orElse(null),
                    profile.value().orElse(null),
                    mode.value().orElse(null)));
  }

  private static Json toJson(Decision decision) {
    return new Json()
        .put("decision", decision.verdict().label())
        .put("stage", decision.stage().label())
        .put("reason", decision.reason())
        .put("rule", decision.rule())
        .put("effect", decision.effect().label())
        .put("remedy", decision.verdict() == Verdict.DENY ? decision.remedy() : null)
        .put("read_only", decision.has(Decision.Term.READ_ONLY))
        .put("needs", needs(decision))
        .put("lends", lends(decision));
  }

  private void explain(Decision decision) {
    println(decision.verdict().label() + ": " + SafeText.line(decision.reason()));
    row("stage", List.of(decision.stage().label()));
    row("rule", List.of(decision.rule()));
    row("effect", List.of(decision.effect().label()));
    row("needs", needs(decision));
    row("lends", lends(decision));
    row(
        "root",
        decision.has(Decision.Term.NEEDS_ROOT) ? List.of("the person must run it") : List.of());
    row("instead", decision.verdict() == Verdict.DENY ? List.of(decision.remedy()) : List.of());
  }

  private static List<String> needs(Decision decision) {
    return decision.verdict() != Verdict.ASK
        ? List.of()
        : decision.needs().stream()
            .map(need -> need.tool() + "(" + need.subject() + ")")
            .distinct()
            .toList();
  }

  private static List<String> lends(Decision decision) {
    TemporaryAccess temporaryAccess = decision.temporaryAccess();
    return Stream.of(temporaryAccess.hosts(), temporaryAccess.paths(), temporaryAccess.variables())
        .flatMap(List::stream)
        .toList();
  }

  private void row(String name, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      println("  %-8s %s".formatted(i == 0 ? name : "", SafeText.line(values.get(i))));
    }
  }
}
