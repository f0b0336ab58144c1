package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.cli.Cli;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Takes connections, checks who made them and serves each on a thread of its own. */
final class Server {
  private static final int REQUEST_TIMEOUT_MILLIS = 10_000;
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(200);

  private final Descriptor listener;
  private final Cli cli;
  private final Lifetime lifetime;
  private volatile boolean ranCommand;

  Server(Descriptor listener, Cli cli, Lifetime lifetime) {
    this.listener = listener;
    this.cli = cli;
    this.lifetime = lifetime;
  }

  /** Whether the code of {@code run} has been used. */
  boolean ranCommand() {
    return ranCommand;
  }

  /** Serves the next client on this thread, which is awake already, and leaves another waiting. */
  void serveNext() {
    Descriptor socket = accept();
    Background.run(this::serveNext);
    try (socket) {
      serve(socket);
    } catch (IOException e) {
      LoggerFactory.getLogger(Server.class).warn("dropped a client: {}", e.getMessage());
    }
  }

  private Descriptor accept() {
    while (true) {
      try {
        return UnixSockets.accept(listener);
      } catch (ErrnoException e) {
        // Most likely out of descriptors. Clients wait in the backlog until some are free.
        LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
      }
    }
  }

  private void serve(Descriptor socket) throws IOException {
    UnixSockets.Peer peer = UnixSockets.peer(socket);
    if (peer.uid() != Processes.userId()) {
      refuse(socket, "this supervisor belongs to another user. Set HOME to your own home.");
      return;
    }
    if (isDescendant(peer.pid())) {
      refuse(socket, "Plinth cannot be used from a command that it runs. Run this outside it.");
      return;
    }
    try (Message first = firstMessage(socket)) {
      if (first == null) {
        return;
      }
      switch (first.type()) {
        case ClientProtocol.INVOKE -> admit(first, socket);
        case ClientProtocol.STOP -> {
          lifetime.end();
          // Left open: the client learns from its end that this process is gone.
          socket.release();
        }
        case ClientProtocol.RETIRE -> {
          if (!lifetime.endIfIdle()) {
            new Message(ClientProtocol.BUSY).send(socket);
          }
        }
        default -> throw new IOException("unknown request " + first.type());
      }
    }
  }

  /** Null if the client sends none in time. */
  static @Nullable Message firstMessage(Descriptor socket) throws IOException {
    int ready = Descriptor.poll(Descriptor.POLLIN, REQUEST_TIMEOUT_MILLIS, socket.number())[0];
    return ready == 0 ? null : Message.receive(socket);
  }

  private void admit(Message request, Descriptor socket) throws IOException {
    switch (lifetime.admit()) {
      case ADMITTED -> {
        try {
          invoke(SocketRequest.parse(request), request, socket, null, () -> {});
        } finally {
          lifetime.release();
        }
      }
      case FULL ->
          refuse(
              socket,
              "the supervisor already serves its limit of "
                  + Lifetime.MAX_CLIENTS
                  + " commands, so nothing ran. Try again when some have ended.");
      // A client that is dropped before ACCEPTED tries again, with a new supervisor.
      case ENDING -> {}
    }
  }

  /** The channel is null for a client outside containment. */
  void invoke(
      SocketRequest request,
      Message streams,
      Descriptor socket,
      @Nullable AgentChannel channel,
      Runnable beforeExit)
      throws IOException {
    try (ClientConnection connection = new ClientConnection(socket)) {
      int status;
      try (ClientInvocation invocation =
          new ClientInvocation(request, streams, connection, this, channel)) {
        if (!connection.send(new Message(ClientProtocol.ACCEPTED))) {
          return;
        }
        status = cli.execute(invocation);
        if (invocation.startedCommand()) {
          ranCommand = true;
        }
      }
      beforeExit.run();
      connection.send(new Message(ClientProtocol.EXIT).putNumber(status));
    }
  }

  static void refuse(Descriptor socket, String reason) throws IOException {
    new Message(ClientProtocol.REFUSED).putBytes(OsText.encode(reason)).send(socket);
  }

  /** A second line of defence: containment already keeps the socket from every command. */
  static boolean isDescendant(int pid) {
    long self = ProcessHandle.current().pid();
    Optional<ProcessHandle> process = pid > 0 ? ProcessHandle.of(pid) : Optional.empty();
    while (process.isPresent() && process.get().pid() != self) {
      process = process.get().parent();
    }
    return process.isPresent();
  }
}
