package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.posix.ErrnoException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Other programs' command lines may hold tokens, and a tier without namespaces lists them all. */
final class HostArguments {
  private static final Pattern FILE = Pattern.compile("/proc/(\\d+)(/task/\\d+)?/cmdline");

  private HostArguments() {}

  static boolean mayBeNamedBy(TrappedCall caller, String path) {
    return caller.sessionState.settings.sharesHost() && path.endsWith("cmdline");
  }

  /** Whether a resolved path is the command line of a process outside the session. */
  static boolean areAt(TrappedCall caller, String path) {
    if (!mayBeNamedBy(caller, path)) {
      return false;
    }
    Matcher file = FILE.matcher(path);
    return file.matches() && !isOfSession(caller, Integer.parseInt(file.group(1)));
  }

  private static boolean isOfSession(TrappedCall caller, int process) {
    try {
      return Proc.host().generationsBelow(process, caller.sessionState.keeper) > 0;
    } catch (ErrnoException ended) {
      return false;
    }
  }
}
