package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import java.io.IOException;

/** What the commands of one session share, as far as the broker keeps track of it. */
public final class SessionState implements AutoCloseable {
  /** Binds a socket with the session's root and a given working directory and umask. */
  public interface Binder {
    void bind(Descriptor socket, byte[] address, Descriptor directory, int umask)
        throws IOException;
  }

  final BrokerSettings settings;
  final TempSpace temp;
  final Binder binder;
  final int keeper;
  final OwnEndpoints endpoints = new OwnEndpoints();
  final HeldInodes terminals = new HeldInodes();
  final IpcCalls ipc = new IpcCalls();
  final HeldSockets heldSockets;

  /** The keeper is given by the host's id of an ancestor of all the session's minders. */
  public SessionState(BrokerSettings settings, TempSpace temp, Binder binder, int keeper) {
    this.settings = settings;
    this.temp = temp;
    this.binder = binder;
    this.keeper = keeper;
    this.heldSockets = new HeldSockets(keeper);
  }

  /** Lets the session's commands open this terminal by name. */
  public void adoptTerminal(Descriptor slave) throws ErrnoException {
    terminals.add(Proc.reopen(slave, Fcntl.O_PATH));
  }

  @Override
  public void close() {
    endpoints.files.close();
    terminals.close();
    heldSockets.close();
    ipc.removeAll();
  }
}
