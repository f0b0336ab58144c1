package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.pipeline.FileInspector.Reach;
import dev.plinth.supervisor.pipeline.bash.Analysis;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.CommandStep.Trait;
import dev.plinth.supervisor.pipeline.bash.FileUse;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Gives each step of a command its class, its grant key and the access that approval would give it.
 */
final class ShellInspector {
  /** Forms in which bash evaluates a value, and so runs a substitution that the value holds. */
  private static final Pattern EVALUATES =
      Pattern.compile(
          "\\(\\(|\\[\\[|\\$\\[|\\$\\{\\w*[\\[:!@]|\\w\\[[^]]{0,80}]\\+?=|(test|\\[|printf)\\W{1,8}v\\b|\\blet ");

  private final DecisionContext context;
  private final Policy policy;
  private final Findings findings;
  private final FileInspector files;
  private final GitInspector git;
  private final boolean contained;

  /** Each cat that only hands on its input, as in the usual here-document for a commit message. */
  private final Set<CallPart> relays = new HashSet<>();

  ShellInspector(
      DecisionContext context,
      Policy policy,
      Findings findings,
      WordPaths places,
      FileInspector files) {
    this.context = context;
    this.policy = policy;
    this.findings = findings;
    this.files = files;
    contained = context.host().contained();
    git = new GitInspector(places, files, findings, contained);
  }

  void inspect(Analysis analysis) {
    findings.shown = analysis.shown();
    for (CommandStep step : analysis.steps()) {
      if (step.words().isEmpty()) {
        redirections(step);
      } else {
        command(step);
      }
    }
    if (findings.parts.stream()
        .anyMatch(part -> part.tool() == Tool.SH && !relays.contains(part))) {
      findings.parts.removeAll(relays);
    }
    for (String reason : analysis.unclear()) {
      addWhole(Effect.UNCLEAR, reason);
    }
    if (!contained && EVALUATES.matcher(analysis.shown()).find()) {
      addWhole(Effect.UNCLEAR, "it evaluates a value, which could run anything");
    }
    if (findings.parts.stream().noneMatch(part -> part.tool() == Tool.SH)) {
      addWhole(Effect.SAFE_READ, "it starts no program");
    }
    if (context.profile().preapproved().contains(analysis.shown().strip())) {
      findings.preapproved.addAll(findings.parts);
    }
  }

  private void redirections(CommandStep step) {
    Reach reach = files.inspect(step);
    Effect known = step.effect();
    if (known != null && known.compareTo(Effect.WRITE) > 0) {
      addWhole(known, "it " + known.clause());
    } else if (reach == Reach.UNKNOWN_READ && !contained) {
      addWhole(Effect.UNCLEAR, "it reads a file that cannot be told beforehand");
    }
  }

  private void addWhole(Effect effect, String reason) {
    findings.parts.add(new CallPart(Tool.SH, findings.shown, effect, reason, null, true));
  }

  private void command(CommandStep step) {
    RuleTarget.Program target = RuleTarget.Program.of(step);
    findings.targets.add(target);
    if (step.is(Trait.TRANSPARENT) && !step.is(Trait.ELEVATED)) {
      files.inspect(step);
      return;
    }
    Set<CallPart> before =
        Set.copyOf(context.profile().preapproved().isEmpty() ? Set.of() : findings.parts);
    KnownProgram program = KnownProgram.named(step.program());
    Effect effect = reachOut(step, classify(step, target));
    if (effect.compareTo(Effect.FLAGGED) >= 0) {
      addTemporaryAccess(target.words());
      findings.needsRoot |= contained && (step.is(Trait.ELEVATED) || program.needsRoot());
    }
    Reach reach = files.inspect(step);
    effect = withFiles(step, effect, reach);
    boolean harmless = step.variables().stream().allMatch(Catalogue::isHarmless);
    boolean takesCode =
        program.isInterpreter() && effect.compareTo(Effect.UNKNOWN) >= 0 && takesCode(step);
    findings.openInterpreter |= takesCode && !step.is(Trait.FED) && step.words().size() <= 2;
    boolean exact = harmless && !takesCode && step.words().stream().allMatch(Word::isFixed);
    String reason =
        step.is(Trait.ELEVATED) ? target + " runs as root" : target + " " + effect.clause();
    CallPart part =
        new CallPart(
            Tool.SH,
            exact ? keyOf(step) : findings.shown,
            effect,
            reason,
            harmless ? target : null,
            true);
    findings.parts.add(part);
    if (context.profile().cap(context.mode()) == Mode.AUTO) {
      boolean everyday =
          new EverydaySteps(context, policy.catalogue()).includes(step, effect, reach);
      findings.everyday.merge(part, everyday, Boolean::logicalAnd);
    }
    if (contained
        && step.is(Trait.FED)
        && step.variables().isEmpty()
        && target.words().equals(List.of("cat"))) {
      relays.add(part);
    }
    if (exact && !step.is(Trait.ELEVATED) && isPreapproved(target.words())) {
      findings.parts.stream()
          .filter(each -> !before.contains(each))
          .forEach(findings.preapproved::add);
    }
  }

  private Effect classify(CommandStep step, RuleTarget.Program target) {
    if (!step.words().get(0).isLiteral()) {
      return step.is(Trait.ELEVATED) ? Effect.MACHINE : Effect.UNCLEAR;
    }
    Effect listed = policy.catalogue().classify(target.words(), target.unknown());
    Effect read = step.effect();
    Effect effect =
        listed == null
            ? Objects.requireNonNullElse(read, Effect.UNKNOWN)
            : read == null ? listed : listed.orGraver(read);
    if (step.program().equals("git")) {
      effect = git.refine(step, effect);
    }
    for (String variable : step.variables()) {
      boolean doubtful = contained ? Catalogue.hijacks(variable) : !Catalogue.isHarmless(variable);
      effect = doubtful && effect.compareTo(Effect.GIT) < 0 ? Effect.UNKNOWN : effect;
    }
    boolean asksAnyway = effect.compareTo(Effect.FLAGGED) >= 0;
    return step.is(Trait.ELEVATED) && !asksAnyway ? Effect.MACHINE : effect;
  }

  /**
   * Adds the hosts that the step names. A request to loopback is one to the session's own server.
   */
  private Effect reachOut(CommandStep step, Effect effect) {
    if (!Destinations.isWebClient(step) && effect.compareTo(Effect.FLAGGED) < 0) {
      return effect;
    }
    List<RuleTarget.Url> urls = Destinations.of(step);
    boolean local = Destinations.staysLocal(step, urls);
    for (RuleTarget.Url url : urls) {
      findings.targets.add(url);
      if (!url.endpoint().isLocal() && !policy.lists(url.endpoint())) {
        String host = url.endpoint().toString();
        findings.hosts.add(host);
        String reason = "it reaches " + host + ", which the profile does not list";
        if (Destinations.isWebClient(step)) {
          findings.parts.add(new CallPart(Tool.FETCH, host, Effect.NETWORK, reason, url, true));
        }
      }
    }
    return local && (effect == Effect.NETWORK || effect == Effect.MESSAGE)
        ? Effect.UNKNOWN
        : effect;
  }

  private Effect withFiles(CommandStep step, Effect effect, Reach reach) {
    boolean changesFiles = step.files().stream().anyMatch(FileUse::changes);
    if (!contained) {
      boolean doubtful =
          changesFiles
              || reach == Reach.UNKNOWN_READ
              || KnownProgram.named(step.program()).needsContainment();
      return doubtful && effect == Effect.SAFE_READ ? Effect.UNCLEAR : effect;
    }
    if (changesFiles && reach == Reach.SCRATCH) {
      return effect == Effect.CHANGE ? Effect.ROUTINE : effect;
    }
    return changesFiles && effect == Effect.SAFE_READ ? Effect.CHANGE : effect;
  }

  private void addTemporaryAccess(List<String> words) {
    for (List<String> layer : Catalogue.layers(words)) {
      var credentials = KnownProgram.named(layer.get(0)).credentials();
      // A program that has a placeholder needs no loan of the real thing.
      if (CredentialEntry.in(context.profile()).stream()
          .anyMatch(entry -> credentials.contains("$" + entry.variable()))) {
        continue;
      }
      for (String credential : credentials) {
        if (credential.startsWith("$")) {
          findings.credentialVariables.add(credential.substring(1));
        } else {
          findings.credentialPaths.add(OsText.of(context.home().resolve(credential.substring(2))));
        }
      }
    }
  }

  /** Whether an interpreter's program comes from its input, which its words do not show. */
  private static boolean takesCode(CommandStep step) {
    List<String> rest = Word.texts(step.words().subList(1, step.words().size()));
    boolean onlyFlags = rest.stream().allMatch(word -> word.equals("-") || word.matches("-[a-z]"));
    return onlyFlags || (step.is(Trait.FED) && !rest.contains("-m"));
  }

  /** The same relative path is another program in another folder. */
  private String keyOf(CommandStep step) {
    Path directory = step.directory();
    String program = step.words().get(0).text();
    boolean relative = !Catalogue.isSystemProgram(program) && !program.startsWith("/");
    if (!relative || context.workspace().equals(directory)) {
      return step.toString();
    }
    return directory == null
        ? findings.shown
        : "cd " + Words.quote(OsText.of(directory)) + " && " + step;
  }

  private boolean isPreapproved(List<String> words) {
    return context.profile().preapproved().stream()
        .anyMatch(text -> Words.split(text).equals(words));
  }
}
