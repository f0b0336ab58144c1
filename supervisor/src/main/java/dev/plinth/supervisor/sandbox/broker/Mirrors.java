package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.posix.Descriptor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Folders that a command sees in place of the host's, with the same entries but for secrets. */
public interface Mirrors {
  /** Pins the host's folder if this one only mirrors it. Null otherwise. */
  @Nullable Descriptor originalOf(Descriptor folder) throws IOException;

  /** Pins the same file on the host's own mount, or fails with EXDEV. */
  Descriptor onHostMount(Descriptor file) throws IOException;

  /** Shows every change that has been made to the host's folders by now. */
  void refresh();
}
