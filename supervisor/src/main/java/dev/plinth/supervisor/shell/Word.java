package dev.plinth.supervisor.shell;

import dev.plinth.profiles.rules.Words;
import java.util.ArrayList;
import java.util.List;

/**
 * One argument, after the shell's expansions as far as they can be known.
 *
 * @param text the value; the pattern of a glob; or, if unknown, the word as it was written
 */
public record Word(String text, Form form) {
  /** How much is known of a word. */
  public enum Form {
    LITERAL,
    /** Stands for the files that match it when the command runs. */
    GLOB,
    /** A fresh name in temp, such as mktemp gives, or something below one. */
    TEMP,
    UNKNOWN
  }

  public static Word literal(String text) {
    return new Word(text, Form.LITERAL);
  }

  public static Word unknown(String source) {
    return new Word(source, Form.UNKNOWN);
  }

  public static List<Word> literals(List<String> texts) {
    List<Word> words = new ArrayList<>();
    for (String text : texts) {
      words.add(literal(text));
    }
    return words;
  }

  public static List<String> texts(List<Word> words) {
    List<String> texts = new ArrayList<>();
    for (Word word : words) {
      texts.add(word.text);
    }
    return texts;
  }

  public boolean isLiteral() {
    return form == Form.LITERAL;
  }

  /** Whether the same text always means the same thing, so that a grant for it is exact. */
  public boolean isFixed() {
    return form != Form.UNKNOWN;
  }

  Word withText(String other) {
    return new Word(other, form);
  }

  /** The word as a person would type it. */
  @Override
  public String toString() {
    return isLiteral() ? Words.quote(text) : text;
  }
}
