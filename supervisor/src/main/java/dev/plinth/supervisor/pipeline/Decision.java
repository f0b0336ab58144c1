package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * What the pipeline says of a call.
 *
 * @param rule a profile's rule as written, or a stable name such as {@code mode.ask}
 * @param reason why, as a clause. It may quote the call, so make it visible before showing it.
 * @param remedy what to do instead, as a sentence; empty if the call is allowed
 * @param effect the most severe class among the call's parts
 * @param shown the command, resolved path or URL as a prompt should show it
 * @param needs the parts that wait for approval, or that had it beforehand
 * @param temporaryAccess given only after approval, or if {@link Term#PREAPPROVED}
 * @param causes the files or commands for which it was refused, each with its own rule
 * @param removedTrees what its text removes recursively
 */
public record Decision(
    Verdict verdict,
    Stage stage,
    String rule,
    String reason,
    String remedy,
    Effect effect,
    String shown,
    List<PendingApproval> needs,
    TemporaryAccess temporaryAccess,
    Set<Term> terms,
    List<Denial> causes,
    List<Path> removedTrees) {

  /** For a call that removes no tree. */
  public Decision(
      Verdict verdict,
      Stage stage,
      String rule,
      String reason,
      String remedy,
      Effect effect,
      String shown,
      List<PendingApproval> needs,
      TemporaryAccess temporaryAccess,
      Set<Term> terms,
      List<Denial> causes) {
    this(
        verdict,
        stage,
        rule,
        reason,
        remedy,
        effect,
        shown,
        needs,
        temporaryAccess,
        terms,
        causes,
        List.of());
  }

  /** The conditions that come with a decision. */
  public enum Term {
    /** It must run with nothing writable but temp. */
    READ_ONLY,
    /** It needs root, so it is shown for the person to run. */
    NEEDS_ROOT,
    /** An approval covers the whole session: the one prompt of {@code asks-first}. */
    WHOLE_SESSION,
    /** Beside what always asks, it runs code whose requests its prompt cannot stand for. */
    OTHER_CODE,
    /** The profile approved it beforehand. */
    PREAPPROVED
  }

  public boolean has(Term term) {
    return terms.contains(term);
  }

  /** Whether a session or always answer can stand for later calls: only the mode wants to ask. */
  public boolean isGrantable() {
    return verdict == Verdict.ASK && stage == Stage.MODE;
  }

  /** Whether the prompt for this call named that class, so that approval covers it. */
  public boolean covers(Effect named) {
    return needs.stream().anyMatch(need -> need.effect() == named);
  }

  /** The refusal, or the prompt that was not approved, as a report has it. */
  public Denial denial(Tool tool) {
    Denial.Kind kind =
        switch (tool) {
          case SH -> Denial.Kind.EXEC;
          case READ -> Denial.Kind.READ;
          case WRITE -> Denial.Kind.WRITE;
          case FETCH -> Denial.Kind.NETWORK;
        };
    return new Denial(kind, shown, rule, reason, remedy);
  }
}
