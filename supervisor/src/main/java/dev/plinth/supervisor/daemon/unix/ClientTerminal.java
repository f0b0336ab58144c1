package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Message;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.cli.ReaderGoneException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** The client's controlling terminal. The client works it, so that job control applies. */
record ClientTerminal(String id, ClientConnection connection) implements PersonTerminal {
  @Override
  public Dialogue begin(boolean singleKeys) throws IOException {
    connection.keys().clear();
    ClientConnection.Reply reply =
        connection.ask(new Message(ClientProtocol.BEGIN_DIALOGUE).putNumber(singleKeys ? 1 : 0));
    if (!reply.succeeded()) {
      throw new IOException("the client is not in the foreground of its terminal");
    }
    return new OpenDialogue(connection, reply.columns(), reply.rows());
  }

  private record OpenDialogue(ClientConnection connection, int columns, int rows)
      implements Dialogue {
    @Override
    public void write(String text) throws IOException {
      if (!connection.send(new Message(ClientProtocol.SHOW).putBytes(OsText.encode(text)))) {
        throw new ReaderGoneException();
      }
    }

    @Override
    public int read(Duration wait) throws IOException {
      try {
        Integer key = connection.keys().poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        return connection.gone().isDone() ? END : Objects.requireNonNullElse(key, NOTHING_YET);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }

    @Override
    public void close() {
      connection.ask(new Message(ClientProtocol.END_DIALOGUE));
    }
  }
}
