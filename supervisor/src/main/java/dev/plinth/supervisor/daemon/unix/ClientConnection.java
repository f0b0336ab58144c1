package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** The connection to one client after its request: messages out, and a thread for those in. */
final class ClientConnection implements AutoCloseable {
  /** Far more than anyone types at a prompt. */
  private static final int MAX_WAITING_KEYS = 65536;

  private final Descriptor socket;
  private final CompletableFuture<Void> gone = new CompletableFuture<>();
  private final CompletableFuture<Void> readerDone = new CompletableFuture<>();
  private final BlockingQueue<Integer> keys = new LinkedBlockingQueue<>(MAX_WAITING_KEYS);
  private final Object asking = new Object();
  private volatile CompletableFuture<Reply> reply = new CompletableFuture<>();
  private volatile SignalListener signals = (number, wholeGroup) -> {};
  private volatile long lastKeyNanos = System.nanoTime();
  private boolean closed;

  /** The client's answer to a step with its terminal, and that terminal's size. */
  record Reply(boolean succeeded, int columns, int rows) {
    static final Reply FAILED = new Reply(false, 0, 0);
  }

  interface SignalListener {
    void signal(int number, boolean wholeGroup);
  }

  /** The client's process, or 0 if that cannot be told. */
  int clientPid() {
    try {
      return UnixSockets.peer(socket).pid();
    } catch (IOException gone) {
      return 0;
    }
  }

  /** The socket must stay open until {@link #close} has returned. */
  ClientConnection(Descriptor socket) {
    this.socket = socket;
    Background.run(this::readAll);
  }

  CompletableFuture<Void> gone() {
    return gone;
  }

  BlockingQueue<Integer> keys() {
    return keys;
  }

  boolean keyPressedSince(long nanos) {
    return lastKeyNanos - nanos > 0;
  }

  void onSignal(SignalListener listener) {
    signals = listener;
  }

  /** False if the client has gone. */
  synchronized boolean send(Message message) {
    try {
      if (!closed) {
        message.send(socket);
      }
      return !closed;
    } catch (IOException e) {
      return false;
    }
  }

  /** Sends a message and waits until the client has acted on it, or has gone. */
  Reply ask(Message message) {
    synchronized (asking) {
      CompletableFuture<Reply> expected = new CompletableFuture<>();
      reply = expected;
      return !readerDone.isDone() && send(message) ? expected.join() : Reply.FAILED;
    }
  }

  @Override
  public void close() {
    UnixSockets.shutdown(socket);
    readerDone.join();
    synchronized (this) {
      closed = true;
    }
  }

  private void readAll() {
    try {
      for (Message next; (next = Message.receive(socket)) != null; ) {
        try (Message message = next) {
          handle(message);
        }
      }
    } catch (IOException e) {
      // A client that breaks the protocol is treated as gone, which ends its command.
      UnixSockets.shutdown(socket);
    } finally {
      // First wake whoever waits here, since what follows on gone may wait for them in turn.
      readerDone.complete(null);
      reply.complete(Reply.FAILED);
      keys.offer(PersonTerminal.Dialogue.END);
      gone.complete(null);
    }
  }

  private void handle(Message message) throws IOException {
    switch (message.type()) {
      case ClientProtocol.SIGNAL ->
          signals.signal((int) message.takeNumber(), message.takeNumber() != 0);
      case ClientProtocol.KEYS -> {
        for (byte key : message.takeBytes()) {
          keys.offer(Byte.toUnsignedInt(key));
        }
      }
      case ClientProtocol.KEY_PRESSED -> lastKeyNanos = System.nanoTime();
      case ClientProtocol.PING -> send(new Message(ClientProtocol.PONG));
      case ClientProtocol.HUNG_UP -> keys.offer(PersonTerminal.Dialogue.END);
      case ClientProtocol.DONE ->
          reply.complete(
              new Reply(
                  message.takeNumber() != 0,
                  (int) message.takeNumber(),
                  (int) message.takeNumber()));
      default -> throw new IOException("unknown message " + message.type());
    }
  }
}
