package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Digest;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.session.FileToolCalls.Expectation;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a file holds once an agent's tool has written it. Agents adjust line ends, indentation and
 * quotes as they write, so only letters and digits are compared.
 */
final class ExpectedText {
  static final Expectation GONE = before -> Objects::isNull;

  private static final int MAX_FRAGMENT_CHARACTERS = 4096;
  static final int MAX_FRAGMENTS = 100;

  private ExpectedText() {}

  /** From the arguments of a tool that writes or edits one file. */
  static Expectation of(Json input) {
    if (input.fields().get("content") instanceof String content) {
      return before -> equalTo(content);
    }
    if (input.fields().get("new_source") instanceof String cell) {
      // In a notebook's JSON, an escape stands for each of these.
      return containing(List.of(cell.split("[\\p{Cntrl}\\P{ASCII}]", -1)));
    }
    List<Json> edits = input.list("edits", Json.class);
    return edited(edits.isEmpty() ? List.of(input) : edits);
  }

  /** For a patch: the lines that it adds are there. */
  static Expectation containing(List<String> fragments) {
    List<String> wanted =
        fragments.stream()
            .map(ExpectedText::letters)
            .filter(text -> !text.isEmpty())
            .limit(MAX_FRAGMENTS)
            .map(text -> text.substring(0, Math.min(text.length(), MAX_FRAGMENT_CHARACTERS)))
            .toList();
    return before -> after -> after != null && wanted.stream().allMatch(letters(after)::contains);
  }

  private static Expectation edited(List<Json> edits) {
    return before -> {
      String text = Objects.requireNonNullElse(before, "").replace("\r\n", "\n");
      for (Json edit : edits) {
        String from = argument(edit, "old_string", "oldString");
        String to = argument(edit, "new_string", "newString");
        int at = text.indexOf(from);
        if (at < 0 || from.isEmpty() || text.indexOf(from, at + 1) >= 0) {
          // The agent matches loosely, or in several places.
          return containing(List.of(to)).from(before);
        }
        text = text.substring(0, at) + to + text.substring(at + from.length());
      }
      return equalTo(text);
    };
  }

  private static String argument(Json edit, String name, String otherName) {
    return edit.text(edit.fields().containsKey(name) ? name : otherName).replace("\r\n", "\n");
  }

  /** Holds on to a digest only, since the wait may be long. */
  private static Predicate<@Nullable String> equalTo(String text) {
    String digest = Digest.of(letters(text));
    return after -> after != null && digest.equals(Digest.of(letters(after)));
  }

  private static String letters(String text) {
    StringBuilder kept = new StringBuilder();
    text.codePoints().filter(Character::isLetterOrDigit).forEach(kept::appendCodePoint);
    return kept.toString();
  }
}
