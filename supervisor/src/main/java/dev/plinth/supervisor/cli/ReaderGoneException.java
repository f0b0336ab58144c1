package dev.plinth.supervisor.cli;

import java.io.IOException;

/** Whoever read an invocation's output has stopped for good, as {@code head} does. */
public final class ReaderGoneException extends IOException {
  private static final long serialVersionUID = 1;

  public ReaderGoneException() {
    super("the reader has gone");
  }
}
