package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.rules.Words;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;

/** What each mode does with each class of call. */
final class ModeTable {
  /** One cell of the table. */
  enum Outcome {
    RUN,
    /** Runs with nothing writable but temp. */
    READ_ONLY,
    ASK,
    /** Asks once for the whole session. */
    ONCE,
    DENY
  }

  private static final Map<Effect, Map<Mode, Outcome>> ROWS = new EnumMap<>(Effect.class);

  static {
    //   plan      ask auto-edit asks-first auto      full-auto yolo
    row("RUN       RUN RUN       RUN        RUN       RUN       RUN", Effect.READ);
    row("DENY      ASK RUN       RUN        RUN       RUN       RUN", Effect.WRITE);
    row("READ_ONLY ASK ASK       RUN        READ_ONLY RUN       RUN", Effect.SAFE_READ);
    row("READ_ONLY ASK ASK       RUN        RUN       RUN       RUN", Effect.ROUTINE);
    row("DENY      ASK ASK       RUN        RUN       RUN       RUN", Effect.GIT);
    row("DENY      ASK ASK       ONCE       RUN       RUN       RUN", Effect.HISTORY);
    row("READ_ONLY ASK ASK       RUN        ASK       RUN       RUN", Effect.UNKNOWN);
    row("READ_ONLY ASK ASK       RUN        ASK       RUN       RUN", Effect.UNCLEAR);
    row("DENY      ASK ASK       RUN        ASK       RUN       RUN", Effect.CHANGE);
    row("DENY      ASK ASK       ONCE       ASK       RUN       RUN", Effect.NETWORK);
  }

  private static final Map<Mode, Outcome> FETCH =
      cells("DENY      ASK ASK       ONCE       ASK       ASK       ASK");
  private static final Map<Mode, Outcome> ALWAYS_ASK =
      cells("DENY      ASK ASK       ASK        ASK       ASK       RUN");

  private ModeTable() {}

  static Outcome outcome(CallPart part, Mode mode, DecisionContext context) {
    Map<Mode, Outcome> row =
        part.tool() == Tool.FETCH ? FETCH : ROWS.getOrDefault(part.effect(), ALWAYS_ASK);
    Outcome outcome = Objects.requireNonNull(row.get(mode));
    boolean safe = part.effect() == Effect.SAFE_READ;
    if (safe && outcome == Outcome.ASK && context.profile().safeReadsUnasked()) {
      outcome = Outcome.READ_ONLY;
    }
    if (context.host().contained() || !part.inShell() || outcome == Outcome.DENY) {
      return outcome;
    }
    // Nothing would hold the command back here, and nothing can be made read-only.
    return safe && outcome != Outcome.ASK ? Outcome.RUN : Outcome.ASK;
  }

  private static void row(String cells, Effect effect) {
    ROWS.put(effect, cells(cells));
  }

  private static Map<Mode, Outcome> cells(String text) {
    Map<Mode, Outcome> cells = new EnumMap<>(Mode.class);
    Iterator<String> names = Words.split(text).iterator();
    for (Mode mode : Mode.values()) {
      cells.put(mode, Outcome.valueOf(names.next()));
    }
    return cells;
  }
}
