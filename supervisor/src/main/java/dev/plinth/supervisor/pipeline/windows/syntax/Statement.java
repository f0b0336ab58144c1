package dev.plinth.supervisor.pipeline.windows.syntax;

import java.util.List;

/**
 * One simple command.
 *
 * @param words the name and arguments; none for an expression or a block that only redirects
 * @param operands the arguments as cmd's own commands split them; PowerShell has no second way
 * @param reads files that it is given as input
 * @param writes files that its output is sent to
 * @param link how it follows the statement before
 */
public record Statement(
    List<Token> words, List<Token> operands, List<Token> reads, List<Token> writes, Link link) {
  /** When a statement runs. */
  public enum Link {
    ALWAYS,
    /** After {@code &&}. */
    ON_SUCCESS,
    /** It takes the output of the one before. */
    PIPED,
    /** After {@code ||}, or in a branch, loop or block. */
    PERHAPS
  }
}
