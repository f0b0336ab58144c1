package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.containment.Oversight;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.shell.CommandReader;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides calls. Safe to share between threads. */
public final class Pipeline {
  private final CommandReader reader;

  @SuppressWarnings("UnusedVariable")
  public Pipeline(Nest nest, CommandReader reader) {
    this.reader = reader;
  }

  /** Treats every call as one that it cannot read. */
  public Decision decide(Call call, Context context) {
    String shown =
        reader
            .script(
                call.subject(),
                call.directory(),
                new Surroundings(context.home(), context.workspace(), call.environment()))
            .shown();
    boolean runs =
        call.tool() == Tool.SH
            && context.host().contained()
            && Set.of(Mode.PLAN, Mode.ASKS_FIRST, Mode.FULL_AUTO, Mode.YOLO)
                .contains(context.mode());
    return new Decision(
        runs ? Verdict.ALLOW : Verdict.ASK,
        Stage.MODE,
        "mode." + context.mode(),
        "it " + Effect.UNCLEAR.clause(),
        "",
        Effect.UNCLEAR,
        shown,
        runs ? List.of() : List.of(new Need(call.tool(), shown, Effect.UNCLEAR)),
        Loan.NOTHING,
        context.mode() == Mode.PLAN ? Set.of(Decision.Term.READ_ONLY) : Set.of());
  }

  /** The deny rules for programs that start later; null if the profile has none for commands. */
  public Oversight.@Nullable ProgramRules programRules(Profile profile) {
    List<Rule> rules =
        profile.texts(Key.DENY).stream()
            .map(Rule::parse)
            .filter(rule -> rule.tool() == Tool.SH)
            .toList();
    return rules.isEmpty()
        ? null
        : (argv, directory) ->
            rules.stream()
                .filter(rule -> rule.matchesCommand(argv))
                .findFirst()
                .map(
                    rule ->
                        new Denial(
                            Denial.Kind.EXEC,
                            Words.join(argv),
                            rule.toString(),
                            "a deny rule matches",
                            "Do without it."))
                .orElse(null);
  }
}
