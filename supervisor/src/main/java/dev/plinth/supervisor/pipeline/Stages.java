package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.supervisor.pipeline.Decision.Term;
import dev.plinth.supervisor.pipeline.ModeTable.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Takes what was found in one call through the five stages. */
final class Stages {
  private static final String NEEDS_A_YES = "Have the person approve it.";
  private static final Set<Effect> OPAQUE = Set.of(Effect.ROUTINE, Effect.UNKNOWN, Effect.UNCLEAR);

  private final Tool tool;
  private final DecisionContext context;
  private final Mode mode;
  private final Policy policy;
  private final Findings findings;
  private final Set<Term> terms = EnumSet.noneOf(Term.class);
  private final List<Denial> causes = new ArrayList<>();

  Stages(Tool tool, DecisionContext context, Policy policy, Findings findings) {
    this.tool = tool;
    this.context = context;
    this.policy = policy;
    this.findings = findings;
    mode = context.profile().cap(context.mode());
  }

  /** Each stage sees every part before the next begins, so the strictest part decides. */
  Decision decide() {
    // 1. deny
    if (context.profile().disabledTools().contains(tool)) {
      return refuse(
          Stage.DENY,
          "tools.disabled",
          "the profile turns off the " + tool + " tool",
          "Use another tool.");
    }
    Policy.Match denied = policy.denying(findings.targets);
    if (denied != null) {
      return refuse(
          Stage.DENY,
          denied.rule().toString(),
          denied.target() + " matches a deny rule",
          "Do without it, or ask the person to change the rule.");
    }
    if (!findings.refusals.isEmpty()) {
      return refuse(Stage.DENY, findings.refusals);
    }

    // 2. floor
    if (!findings.trespasses.isEmpty()) {
      return refuse(Stage.FLOOR, findings.trespasses);
    }

    // 3. mode
    CallPart refused = Findings.mostSevere(partsThat(Outcome.DENY));
    if (refused != null) {
      return refuse(
          Stage.MODE,
          "mode." + mode,
          refused.reason() + ", and " + mode + " changes nothing",
          "Put it in the plan, or ask the person to switch modes.");
    }
    List<CallPart> wanted = partsThat(Outcome.ASK, Outcome.ONCE);

    // 4. ask
    Policy.Match asked = policy.asking(findings.targets);
    if (asked != null) {
      boolean certain = asked.target().isRestrictedBy(asked.rule());
      return force(
          asked.rule().toString(),
          asked.target() + (certain ? " matches an ask rule" : " may turn out to match a rule"));
    }
    CallPart always =
        Findings.mostSevere(alwaysAsked().stream().filter(part -> !isPreapproved(part)).toList());
    if (always != null) {
      return force("always." + always.effect(), always.reason());
    }

    // 5. allow
    return wanted.isEmpty() && alwaysAsked().isEmpty() ? runUnasked() : answer(wanted);
  }

  private Decision runUnasked() {
    if (partsThat(Outcome.RUN).isEmpty()) {
      terms.add(Term.READ_ONLY);
    }
    String how =
        terms.contains(Term.READ_ONLY) ? " runs that with nothing writable" : " allows that";
    return decision(
        Verdict.ALLOW,
        Stage.MODE,
        "mode." + mode,
        mostSevere().reason() + ", and " + mode + how,
        "",
        List.of(),
        TemporaryAccess.NOTHING);
  }

  private Decision answer(List<CallPart> wanted) {
    List<CallPart> open = new ArrayList<>();
    String rule = "approval.preapproved";
    for (CallPart part : wanted) {
      String answer =
          isPreapproved(part)
              ? rule
              : policy.allowing(part, outcome(part) == Outcome.ONCE, context);
      if (answer == null) {
        open.add(part);
      } else {
        rule = answer;
      }
    }
    CallPart first = Findings.mostSevere(open);
    boolean byProfile = first == null && !rule.startsWith("grant");
    if (!byProfile && findings.openInterpreter && !context.host().contained()) {
      return force(
          "uncontained.interpreter", "it starts an interpreter that runs whatever it is sent");
    }
    List<CallPart> given = alwaysAsked();
    if (!given.isEmpty()
        || (mode != Mode.YOLO
            && !findings.hosts.isEmpty()
            && wanted.stream().anyMatch(this::isPreapproved))) {
      terms.add(Term.PREAPPROVED);
    }
    if (first == null) {
      boolean preapproved = terms.contains(Term.PREAPPROVED);
      String by =
          preapproved
              ? "the profile approves it beforehand"
              : rule.startsWith("grant")
                  ? "the person allowed it earlier"
                  : "the profile allows it";
      return decision(
          Verdict.ALLOW,
          Stage.ALLOW,
          preapproved ? "approval.preapproved" : rule,
          by,
          "",
          given,
          preapproved ? temporaryAccess() : TemporaryAccess.NOTHING);
    }
    if (open.stream().allMatch(part -> outcome(part) == Outcome.ONCE)) {
      terms.add(Term.WHOLE_SESSION);
    }
    boolean bare =
        !context.host().contained() && first.inShell() && first.effect() != Effect.SAFE_READ;
    String why =
        bare ? ", and this host cannot contain it" : ", which needs approval in mode " + mode;
    return decision(
        Verdict.ASK,
        Stage.MODE,
        bare ? "uncontained" : "mode." + mode,
        first.reason() + why,
        NEEDS_A_YES,
        open,
        temporaryAccess());
  }

  /** A prompt that no grant or allow rule answers. It shows the whole call. */
  private Decision force(String rule, String reason) {
    List<CallPart> shown = partsThat(Outcome.ASK, Outcome.ONCE);
    shown.addAll(alwaysAsked());
    if (findings.needsRoot && mode != Mode.YOLO) {
      terms.add(Term.NEEDS_ROOT);
    }
    return decision(
        Verdict.ASK,
        Stage.ASK,
        rule,
        reason,
        NEEDS_A_YES,
        shown.isEmpty() ? List.of(mostSevere()) : shown,
        temporaryAccess());
  }

  /** Yolo assesses nothing but instruction files. */
  private List<CallPart> alwaysAsked() {
    List<CallPart> parts = new ArrayList<>();
    for (CallPart part : findings.parts) {
      if (part.effect().alwaysAsks()
          && (mode != Mode.YOLO || part.effect() == Effect.INSTRUCTIONS)) {
        parts.add(part);
      }
    }
    return parts;
  }

  private boolean isPreapproved(CallPart part) {
    return findings.preapproved.contains(part) && !findings.needsRoot;
  }

  private TemporaryAccess temporaryAccess() {
    return findings.temporaryAccess(mode != Mode.YOLO);
  }

  private List<CallPart> partsThat(Outcome... outcomes) {
    List<CallPart> parts = new ArrayList<>();
    for (CallPart part : findings.parts) {
      if (Arrays.asList(outcomes).contains(outcome(part))) {
        parts.add(part);
      }
    }
    return parts;
  }

  private Outcome outcome(CallPart part) {
    return findings.everyday.getOrDefault(part, false)
        ? Outcome.RUN
        : ModeTable.outcome(part, mode, context);
  }

  private CallPart mostSevere() {
    CallPart part = Findings.mostSevere(findings.parts);
    return part != null
        ? part
        : new CallPart(tool, findings.shown, Effect.UNCLEAR, "", null, false);
  }

  private Decision refuse(Stage stage, List<Denial> denials) {
    causes.addAll(denials);
    Denial denial = denials.get(0);
    return refuse(
        stage, denial.rule(), denial.resource() + ": " + denial.reason(), denial.remedy());
  }

  private Decision refuse(Stage stage, String rule, String reason, String remedy) {
    return decision(Verdict.DENY, stage, rule, reason, remedy, List.of(), TemporaryAccess.NOTHING);
  }

  private Decision decision(
      Verdict verdict,
      Stage stage,
      String rule,
      String reason,
      String remedy,
      List<CallPart> parts,
      TemporaryAccess access) {
    if (mode == Mode.PLAN && tool == Tool.SH && context.host().contained()) {
      terms.add(Term.READ_ONLY);
    } else if (tool != Tool.SH) {
      terms.remove(Term.READ_ONLY);
    }
    if (!alwaysAsked().isEmpty()
        && findings.parts.stream().anyMatch(part -> OPAQUE.contains(part.effect()))) {
      terms.add(Term.OTHER_CODE);
    }
    Set<PendingApproval> needs = new LinkedHashSet<>();
    for (CallPart part : parts) {
      needs.add(part.need());
    }
    return new Decision(
        verdict,
        stage,
        rule,
        reason,
        remedy,
        mostSevere().effect(),
        findings.shown,
        List.copyOf(needs),
        access,
        Set.copyOf(terms),
        List.copyOf(causes),
        List.copyOf(findings.removedTrees));
  }
}
