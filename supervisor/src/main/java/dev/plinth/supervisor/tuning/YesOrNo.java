package dev.plinth.supervisor.tuning;

import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.host.Visible;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A plain question on the person's terminal. */
public final class YesOrNo {
  private static final int MOST_TYPED = 16;

  private YesOrNo() {}

  /** Only y or yes agrees. Losing the terminal or the client is a no. */
  public static boolean ask(PersonTerminal terminal, String question, BooleanSupplier gone) {
    try (PersonTerminal.Dialogue dialogue = terminal.begin(false)) {
      dialogue.write(Visible.line(question) + " [y/N] ");
      StringBuilder typed = new StringBuilder();
      while (!gone.getAsBoolean()) {
        int next = dialogue.read(Duration.ofMillis(100));
        if (next == '\n' || next == '\r') {
          return Set.of("y", "yes").contains(typed.toString().strip().toLowerCase(Locale.ROOT));
        }
        if (next == PersonTerminal.Dialogue.END) {
          break;
        }
        if (next >= 0 && typed.length() < MOST_TYPED) {
          typed.append((char) next);
        }
      }
      return false;
    } catch (IOException e) {
      return false;
    }
  }
}
