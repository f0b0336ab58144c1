package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.posix.Descriptor;
import java.io.IOException;
import java.util.List;

/** How a trapped call is answered, unless it fails. */
public sealed interface Reply {
  Reply ZERO = new Value(0);

  /**
   * The kernel makes the call itself. Only safe where no pointer was judged, or where Landlock
   * would refuse whatever another thread swaps in.
   */
  Reply RESUME = new Resume();

  record Value(long value) implements Reply {}

  record Resume() implements Reply {}

  /** The caller gets this descriptor, and the broker closes its own. */
  record Opened(Descriptor descriptor, boolean closeOnExec) implements Reply {}

  /** The rest may block, so it runs on a thread of its own, with no lock. It owns what it holds. */
  record Later(Rest rest, List<Descriptor> holds) implements Reply {}

  /** The blocking part of a call. */
  interface Rest {
    Reply run() throws IOException;
  }
}
