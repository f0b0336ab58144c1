package dev.plinth.supervisor.cli.init;

import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.base.SafeText;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A plain question on the person's terminal. */
public final class Confirmation {
  private static final int MAX_TYPED = 16;

  private Confirmation() {}

  /** Only y or yes agrees. Losing the terminal or the client is a no. */
  public static boolean ask(PersonTerminal terminal, String question, BooleanSupplier gone) {
    try (PersonTerminal.Dialogue dialogue = terminal.begin(false)) {
      dialogue.write(SafeText.line(question) + " [y/N] ");
      StringBuilder typed = new StringBuilder();
      while (!gone.getAsBoolean()) {
        int next = dialogue.read(Duration.ofMillis(100));
        if (next == '\n' || next == '\r') {
          return Set.of("y", "yes").contains(typed.toString().strip().toLowerCase(Locale.ROOT));
        }
        if (next == PersonTerminal.Dialogue.END) {
          break;
        }
        if (next >= 0 && typed.length() < MAX_TYPED) {
          typed.append((char) next);
        }
      }
      return false;
    } catch (IOException e) {
      return false;
    }
  }
}
