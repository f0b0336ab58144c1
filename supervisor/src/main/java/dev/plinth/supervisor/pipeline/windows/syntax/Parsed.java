package dev.plinth.supervisor.pipeline.windows.syntax;

import java.util.List;

/**
 * The commands that are visible in a text.
 *
 * @param doubts clauses that say why more may happen; empty if the text was understood whole
 */
public record Parsed(List<Statement> statements, List<String> doubts) {
  /** How deep blocks and shells may nest. */
  public static final int MAX_DEPTH = 32;
}
