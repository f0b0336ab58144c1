package dev.plinth.supervisor.features.undo;

import java.io.IOException;

/** Undo has no copy of a file, and so may neither remove nor overwrite it. */
final class NotKeptException extends IOException {
  private static final long serialVersionUID = 1;

  private final boolean laterEdit;

  private NotKeptException(String message, boolean laterEdit) {
    super(message);
    this.laterEdit = laterEdit;
  }

  static NotKeptException because(String loss) {
    return new NotKeptException("it cannot be kept, as " + loss, false);
  }

  static NotKeptException laterEdit() {
    return new NotKeptException("it has been changed since this undo began", true);
  }

  boolean isLaterEdit() {
    return laterEdit;
  }
}
