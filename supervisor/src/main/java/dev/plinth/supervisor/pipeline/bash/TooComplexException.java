package dev.plinth.supervisor.pipeline.bash;

/** A command is past a limit of size or nesting, so it cannot be judged. */
public final class TooComplexException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Takes a clause that names the limit. */
  public TooComplexException(String reason) {
    super(reason);
  }
}
