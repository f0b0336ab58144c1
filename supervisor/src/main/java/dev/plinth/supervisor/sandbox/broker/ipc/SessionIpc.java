package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import java.io.IOException;

/** The handlers of one session's syscalls on sockets, System V objects and processes. */
public final class SessionIpc implements AutoCloseable {
  /** Binds a socket with the session's root and a given working directory and umask. */
  public interface Binder {
    void bind(Descriptor socket, byte[] address, Descriptor directory, int umask)
        throws IOException;
  }

  public final SocketCalls sockets;
  public final ProcessCalls processes;
  public final IpcCalls systemV = new IpcCalls();

  /** The keeper is given by the host's id of an ancestor of all the session's minders. */
  public SessionIpc(BrokerSettings settings, Binder binder, int keeper) {
    sockets = new SocketCalls(settings, binder, keeper);
    processes = new ProcessCalls(keeper);
  }

  @Override
  public void close() {
    sockets.close();
    systemV.removeAll();
  }
}
