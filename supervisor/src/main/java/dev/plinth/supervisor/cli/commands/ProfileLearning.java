package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.cli.ModeOption;
import dev.plinth.supervisor.cli.ProfileOption;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Stage;
import dev.plinth.supervisor.pipeline.Verdict;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.ProfileSuggestions;
import dev.plinth.supervisor.session.Program;
import dev.plinth.supervisor.session.RunRequest;
import dev.plinth.supervisor.session.Session;
import dev.plinth.supervisor.session.SessionOptions;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth profile learn}. */
@Command(
    name = "learn",
    customSynopsis = "plinth profile learn [OPTIONS] (-c STRING | -- PROGRAM [ARGUMENT...])",
    description = {
      "Run a command contained, and print the smallest addition that would clear its denials.",
      "On a terminal it offers each addition and runs the command again with those you accept. It saves them only with --save. The mode is full-auto unless --mode says otherwise."
    })
final class ProfileLearning extends WorkspaceSubcommand {
  private static final int MAX_ROUNDS = 20;

  @Option(names = "-c", paramLabel = "STRING", description = "Shell text for bash, else sh.")
  private @Nullable String script;

  @Option(names = "--save", description = "Add them to the profile's file, and show the change.")
  private boolean save;

  @Mixin private final ModeOption mode = new ModeOption();
  @Mixin private final ProfileOption profile = new ProfileOption();

  @Parameters(hidden = true, parameterConsumer = RunCommand.Rest.class)
  private List<String> words = List.of();

  @Override
  protected int run() throws IOException {
    if (words.isEmpty() == (script == null)) {
      return fail(
          "give exactly one command: -c 'shell text', or -- and a program with its arguments.");
    }
    Program program = script == null ? new Program.Argv(words) : new Program.Script(script);
    Session preview = supervisor().preview(options(List.of()));
    ProfileSuggestions suggestions =
        new ProfileSuggestions(
            LinkResolver.resolve(nest().home()), host -> mayBeAllowed(preview, host));
    boolean interactive = invocation().terminal().isPresent();
    for (int round = 1; ; round++) {
      List<Setting> before = suggestions.accepted();
      CallResult result = runWith(program, before);
      List<Denial> denials = denialsOf(result);
      for (Setting addition : suggestions.offer(denials)) {
        if (!interactive
            || agrees("Add " + addition.text() + " to " + addition.key() + " and run again?")) {
          suggestions.accept(addition);
        }
      }
      if (!interactive || round == MAX_ROUNDS || suggestions.accepted().equals(before)) {
        warnIfBlind(result.guarantees());
        conclude(preview, suggestions, denials, interactive);
        return result.exitStatus();
      }
    }
  }

  /** A command that is refused before it starts is one denial, however many files it names. */
  private static List<Denial> denialsOf(CallResult result) {
    Decision decision = result.decision();
    return decision != null && !decision.causes().isEmpty()
        ? decision.causes()
        : result.denials().stream().map(CallResult.Refusal::denial).toList();
  }

  private CallResult runWith(Program program, List<Setting> additions) {
    // Unattended, so that what would have been a prompt shows up as a denial to learn from.
    Caller caller = caller(true);
    try (Session session = supervisor().open(options(additions))) {
      return session.run(
          caller,
          new RunRequest(program, invocation().commandStreams(caller.control()), null, null, null));
    }
  }

  private SessionOptions options(List<Setting> additions) {
    return new SessionOptions(
        invocation().directory(),
        invocation().environment(),
        surroundings().workspace(),
        profile.value().orElse(null),
        mode.value().orElse(Mode.FULL_AUTO),
        false,
        additions);
  }

  private boolean mayBeAllowed(Session preview, Endpoint host) {
    Decision decision =
        preview.check(Call.fetch("https://" + host + "/", invocation().directory()), null);
    return decision.stage() == Stage.MODE && decision.verdict() != Verdict.DENY;
  }

  private void warnIfBlind(@Nullable Guarantees host) {
    if (host != null && (!host.contained() || host.tier().equals("mounts"))) {
      warn(
          "the "
              + host.tier()
              + " tier does not report refused files or sockets, so only hosts and what the command's text names can be learnt here.");
    }
  }

  private void conclude(
      Session preview, ProfileSuggestions suggestions, List<Denial> denials, boolean interactive)
      throws IOException {
    denials.stream()
        .filter(denial -> !suggestions.canClear(denial))
        .map(Denial::rule)
        .distinct()
        .forEach(rule -> warn("nothing is proposed for what the rule " + rule + " refused."));
    if (suggestions.accepted().isEmpty()) {
      warn(
          denials.isEmpty()
              ? "no denial was seen, so there is nothing to add."
              : "there is nothing to add.");
      return;
    }
    if (save) {
      Palette palette =
          Palette.of(invocation().usesColour(StandardStream.OUT), invocation().environment());
      ProfileSaving.save(preview.profileControl(), suggestions.accepted(), palette)
          .forEach(this::println);
      if (!interactive) {
        warn("learn again, as the command may have stopped early.");
      }
      return;
    }
    warn(
        "add this to a profile"
            + (interactive ? "" : ", then learn again, as the command may have stopped early")
            + ". Nothing was saved.");
    printVisibly(ProfileText.write(suggestions.accepted(), false));
  }
}
