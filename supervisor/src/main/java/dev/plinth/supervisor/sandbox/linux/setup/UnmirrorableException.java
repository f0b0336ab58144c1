package dev.plinth.supervisor.sandbox.linux.setup;

import java.io.IOException;

/** A folder is laid out so that it cannot be mirrored, and trying again would not help. */
final class UnmirrorableException extends IOException {
  private static final long serialVersionUID = 1;

  UnmirrorableException(String message) {
    super(message);
  }
}
