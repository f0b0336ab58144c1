package dev.plinth.profiles.catalogue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A command's words, told apart into flags and operands. */
public final class CommandArguments {
  /**
   * One flag. A bundle such as {@code -rf} gives itself and then each of its letters.
   *
   * @param index the word that holds the value, or else the flag
   */
  public record Flag(String name, @Nullable String value, int index) {}

  private final List<String> words;
  private final List<Flag> flags = new ArrayList<>();
  private final List<Integer> operands = new ArrayList<>();

  /** Takes the program first, and the flags of that program that are followed by a value. */
  public CommandArguments(List<String> words, Set<String> valued) {
    this.words = words;
    boolean flagsEnded = false;
    for (int at = 1; at < words.size(); at++) {
      String word = words.get(at);
      if (flagsEnded || word.length() < 2 || word.charAt(0) != '-') {
        // A leading +toolchain picks a version of the program and is no subcommand.
        if (at > 1 || !word.startsWith("+")) {
          operands.add(at);
        }
      } else if (word.equals("--")) {
        flagsEnded = true;
      } else {
        at = readFlag(at, valued);
      }
    }
  }

  private int readFlag(int at, Set<String> valued) {
    String word = words.get(at);
    if (valued.contains(word)) {
      return takeNext(word, at);
    }
    int equals = word.indexOf('=');
    flags.add(
        equals < 0
            ? new Flag(word, null, at)
            : new Flag(word.substring(0, equals), word.substring(equals + 1), at));
    for (int i = 1; word.length() > 2 && i < word.length(); i++) {
      if (!Character.isLetterOrDigit(word.charAt(i))) {
        break;
      }
      String letter = "-" + word.charAt(i);
      if (valued.contains(letter)) {
        if (i + 1 == word.length()) {
          return takeNext(letter, at);
        }
        flags.add(new Flag(letter, word.substring(i + 1), at));
        break;
      }
      flags.add(new Flag(letter, null, at));
    }
    return at;
  }

  private int takeNext(String name, int at) {
    boolean present = at + 1 < words.size();
    flags.add(new Flag(name, present ? words.get(at + 1) : null, present ? at + 1 : at));
    return at + 1;
  }

  public List<String> words() {
    return words;
  }

  public List<Flag> flags() {
    return flags;
  }

  /** The index of each operand among the words. */
  public List<Integer> operandIndexes() {
    return operands;
  }

  /** The operand at that position, or an empty string. */
  public String operand(int position) {
    return position < operands.size() ? words.get(operands.get(position)) : "";
  }

  /** The flags with one of these names, in order. */
  public List<Flag> find(String... names) {
    List<String> wanted = Arrays.asList(names);
    List<Flag> found = new ArrayList<>();
    for (Flag flag : flags) {
      if (wanted.contains(flag.name)) {
        found.add(flag);
      }
    }
    return found;
  }

  public boolean has(String... names) {
    return !find(names).isEmpty();
  }
}
