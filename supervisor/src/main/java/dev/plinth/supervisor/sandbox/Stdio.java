package dev.plinth.supervisor.sandbox;

/**
 * A command's standard streams: descriptors, or handles on Windows. The backend duplicates them, so
 * the caller may close its own once the command has started.
 *
 * @param terminal the slave of a {@link Sandbox.Pty} to make the controlling terminal, or {@link
 *     #NO_TERMINAL}. A person's own terminal is never passed.
 * @param caller the process whose streams they are, or 0. The command inherits its resource limits
 *     and priority.
 */
public record Stdio(long in, long out, long err, long terminal, int caller) {
  public static final long NO_TERMINAL = -1;

  public Stdio(long in, long out, long err, long terminal) {
    this(in, out, err, terminal, 0);
  }
}
