package dev.plinth.supervisor.cli;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The base of {@code dev.plinth.supervisor.commands.NameCommand} and of its nested subcommands.
 *
 * <p>Building picocli's model is slow, so an instance is reused, by one invocation at a time.
 * Picocli resets the options; keep no other state in fields. {@code --help} is added for you, and
 * options of type {@link Path} arrive absolute.
 */
public abstract class Subcommand implements Callable<Integer> {
  /** The exit status when Plinth failed or was misused. */
  public static final int FAILED = 125;

  private @Nullable Context context;

  /** Does the work and returns the exit status. A {@link PlinthException} goes to {@link #fail}. */
  protected abstract int run() throws IOException, InterruptedException;

  /** Tells of a failure, bad usage included, and returns the exit status. */
  protected int fail(String message) {
    warn(message);
    return FAILED;
  }

  @Override
  public final Integer call() throws IOException, InterruptedException {
    return run();
  }

  protected final Invocation invocation() {
    return context().invocation();
  }

  protected final Nest nest() {
    return context().nest();
  }

  protected final Distribution distribution() {
    return context().distribution();
  }

  /** Writes to standard output as is. Pass untrusted text through {@link Visible} first. */
  protected final void print(String text) {
    try {
      invocation().out().write(OsText.encode(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  protected final void println(String line) {
    print(line + "\n");
  }

  /** Writes {@code plinth: message} to standard error. */
  protected final void warn(String message) {
    context().warn(message);
  }

  final void bind(@Nullable Context next) {
    context = next;
  }

  private Context context() {
    return Objects.requireNonNull(context, "not running");
  }
}
