package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.cli.ReaderGoneException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * One of a client's standard streams, as the supervisor itself uses it. Every wait also watches the
 * client's socket, so that a dead client's idle terminal or full pipe holds no thread.
 */
final class ClientStream implements AutoCloseable {
  /** What a pipe that polls as writable is sure to take without blocking, on Linux. */
  private static final int PIPE_BUF = 4096;

  private static final int TIMEOUT_MILLIS = 250;

  private final Descriptor descriptor;
  private final ClientConnection connection;

  ClientStream(Descriptor descriptor, ClientConnection connection) {
    this.descriptor = descriptor;
    this.connection = connection;
  }

  int number() {
    return descriptor.number();
  }

  InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return awaitReady(Descriptor.POLLIN) ? descriptor.input().read(into, offset, length) : -1;
      }
    };
  }

  OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int end = offset + length;
        for (int at = offset; at < end; at += PIPE_BUF) {
          writeChunk(Arrays.copyOfRange(bytes, at, Math.min(end, at + PIPE_BUF)));
        }
      }
    };
  }

  @Override
  public void close() {
    descriptor.close();
  }

  private void writeChunk(byte[] chunk) throws IOException {
    if (!awaitReady(Descriptor.POLLOUT)) {
      throw new ReaderGoneException();
    }
    try {
      descriptor.write(chunk);
    } catch (ErrnoException e) {
      throw e.errno() == Errno.EPIPE ? new ReaderGoneException() : e;
    }
  }

  private boolean awaitReady(int event) throws ErrnoException {
    while (!connection.gone().isDone() && number() >= 0) {
      if (Descriptor.poll(event, TIMEOUT_MILLIS, number())[0] != 0) {
        return true;
      }
    }
    return false;
  }
}
