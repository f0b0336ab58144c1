package dev.plinth.profiles;

/** A failure that a person can act on. The message names the cause, then the remedy. */
public class PlinthException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public PlinthException(String message) {
    super(message);
  }

  public PlinthException(String message, Throwable cause) {
    super(message, cause);
  }
}
