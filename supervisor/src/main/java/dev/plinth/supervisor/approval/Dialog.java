package dev.plinth.supervisor.approval;

import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A prompt for a program that shows it in a dialog of its own. */
public record Dialog(Prompt prompt) {
  private static final int COLUMNS = 120;
  private static final int ROWS = 60;
  private static final int MAX_CHARACTERS = 32_000;

  /** The terminal's prompt, safe to show. It is whole unless it is very long, and then says so. */
  public String text() {
    PromptText text = new PromptText(prompt, Palette.of(false, Map.of()), COLUMNS, ROWS);
    String whole = text.render(true);
    return (whole.length() <= MAX_CHARACTERS ? whole : text.render(false)).strip();
  }

  /** The stable name of each answer on offer, and its label for people. */
  public Map<String, String> choices() {
    Map<String, String> choices = new LinkedHashMap<>();
    prompt
        .choices()
        .forEach(choice -> choices.put(name(choice), SafeText.line(prompt.label(choice))));
    return choices;
  }

  /** The answer of that name. Anything that was not offered is a no. */
  public Answer answer(@Nullable Object name) {
    return prompt.choices().stream()
        .filter(choice -> name(choice).equals(name))
        .findFirst()
        .orElse(Answer.NO);
  }

  private static String name(Answer choice) {
    return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
