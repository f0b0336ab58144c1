package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;

/** What the commands of one session share, as far as their syscalls on files go. */
public final class SessionState implements AutoCloseable {
  public final BrokerSettings settings;
  final TempSpace temp;
  final int keeper;
  final HeldInodes terminals = new HeldInodes();

  /** The keeper is given by the host's id of an ancestor of all the session's commands. */
  public SessionState(BrokerSettings settings, TempSpace temp, int keeper) {
    this.keeper = keeper;
    this.settings = settings;
    this.temp = temp;
  }

  /** Lets the session's commands open this terminal by name. */
  public void adoptTerminal(Descriptor slave) throws ErrnoException {
    terminals.add(Proc.reopen(slave, Fcntl.O_PATH));
  }

  @Override
  public void close() {
    terminals.close();
  }
}
