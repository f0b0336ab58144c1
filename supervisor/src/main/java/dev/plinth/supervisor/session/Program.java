package dev.plinth.supervisor.session;

import java.util.List;
/** What to run. */
public sealed interface Program {
  /** Text for the shell. */
  record Script(String text) implements Program {}

  /** A program and its arguments, with no shell. */
  record Argv(List<String> words) implements Program {}
}
