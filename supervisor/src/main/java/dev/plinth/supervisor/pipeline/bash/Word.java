package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.rules.Words;
import java.util.ArrayList;
import java.util.List;

/**
 * One argument, after the shell's expansions as far as they can be known.
 *
 * @param text the value or a glob's pattern. Parts that are not known stand as they were written.
 */
public record Word(String text, Form form) {
  /** Precedes an unknown part, so that it stays unknown however an inner shell quotes it. */
  static final char GAP = '\uFFFF';

  /** How much is known of a word. */
  public enum Form {
    LITERAL,
    /** Stands for the files that match it when the command runs. */
    GLOB,
    UNKNOWN
  }

  public static Word literal(String text) {
    return new Word(text, Form.LITERAL);
  }

  public static Word unknown(String source) {
    return new Word(source, Form.UNKNOWN);
  }

  static Word gap(String source) {
    return unknown(GAP + source);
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

  /** The words as one, with spaces between them. */
  static Word joined(List<Word> words) {
    String text = String.join(" ", texts(words));
    return words.stream().allMatch(Word::isFixed) ? literal(text) : unknown(text);
  }

  public boolean isLiteral() {
    return form == Form.LITERAL;
  }

  /** Whether the same text always means the same thing, so that a grant for it is exact. */
  public boolean isFixed() {
    return form != Form.UNKNOWN;
  }

  /** The start of the text that is certain. */
  public String knownStart() {
    return isFixed() ? text : text.substring(0, Math.max(0, text.indexOf(GAP)));
  }

  public Word withText(String other) {
    return new Word(other, form);
  }

  /** The word as a person would type it. */
  @Override
  public String toString() {
    return isLiteral() ? Words.quote(text) : text.replace(String.valueOf(GAP), "");
  }
}
