package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.LinuxTcp;
import dev.plinth.bridge.posix.UnixSockets;
import java.io.IOException;

/**
 * A socket that several threads use. Its number is given back only when the last of them is done,
 * or a late call could land on whatever file got that number next.
 */
final class SharedSocket {
  private final Descriptor socket;
  private int users;
  private boolean closed;

  SharedSocket(Descriptor socket) {
    this.socket = socket;
  }

  /** A call on the socket. */
  interface Use<T> {
    T apply(Descriptor socket) throws IOException;
  }

  <T> T use(Use<T> call) throws IOException {
    synchronized (this) {
      if (closed) {
        throw new IOException("the connection is closed");
      }
      users++;
    }
    try {
      return call.apply(socket);
    } finally {
      synchronized (this) {
        users--;
        releaseIfDone();
      }
    }
  }

  synchronized void endOutput() {
    if (!closed) {
      LinuxTcp.endOutput(socket);
    }
  }

  synchronized void close() {
    if (!closed && users > 0) {
      UnixSockets.shutdown(socket);
    }
    closed = true;
    releaseIfDone();
  }

  private void releaseIfDone() {
    if (closed && users == 0) {
      socket.close();
    }
  }
}
