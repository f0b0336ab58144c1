package dev.plinth.supervisor.cli;

import dev.plinth.supervisor.agents.hooks.AgentHooks;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.approval.TerminalApprover;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Supervisor;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The base of every subcommand, nested ones included.
 *
 * <p>Building picocli's model is slow, so an instance is reused, by one invocation at a time.
 * Picocli resets the options; keep no other state in fields. {@code --help} is added for you, and
 * options of type {@link Path} arrive absolute.
 */
public abstract class Subcommand implements Callable<Integer> {
  /** The exit status when Plinth failed or was misused. */
  public static final int FAILED = 125;

  private @Nullable CliContext context;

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

  protected final Supervisor supervisor() {
    return context().cli().supervisor();
  }

  protected final AgentHooks hooks() {
    return context().cli().hooks();
  }

  protected final Nest nest() {
    return context().cli().nest();
  }

  protected final Distribution distribution() {
    return context().cli().distribution();
  }

  /** Writes to standard output as is. Pass untrusted text through {@code SafeText} first. */
  protected final void print(String text) {
    context().print(text);
  }

  protected final void println(String line) {
    print(line + "\n");
  }

  /** Writes {@code plinth: message} to standard error. */
  protected final void warn(String message) {
    context().warn(message);
  }

  /** The client as the maker of a call, which is cancelled if the client goes away. */
  protected final Caller caller(boolean unattended) {
    Invocation invocation = invocation();
    Control control = new Control();
    var unused = invocation.disconnected().thenRun(control::cancel);
    Approver approver =
        invocation
            .terminal()
            .<Approver>map(terminal -> new TerminalApprover(terminal, invocation.environment()))
            .orElse(Approver.NOBODY);
    return new Caller(
        invocation.directory(),
        invocation.environment(),
        invocation.umask(),
        approver,
        unattended,
        context()::notice,
        control);
  }

  final void bind(@Nullable CliContext next) {
    context = next;
  }

  private CliContext context() {
    return Objects.requireNonNull(context, "not running");
  }
}
