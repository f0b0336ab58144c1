package dev.plinth.supervisor.sandbox;

/**
 * A command's standard streams: descriptors, or handles on Windows. The backend duplicates them, so
 * the caller may close its own once the command has started.
 *
 * @param terminal the slave of a {@link Sandbox.Pty} to make the controlling terminal, or {@link
 *     #NO_TERMINAL}. A person's own terminal is never passed.
 */
public record Stdio(long in, long out, long err, long terminal) {
  public static final long NO_TERMINAL = -1;
}
