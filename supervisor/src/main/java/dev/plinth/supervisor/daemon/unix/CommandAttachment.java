package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Message;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.cli.Invocation;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Streams;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command's streams: the client's own, but a new pty in place of each terminal. */
final class CommandAttachment implements Streams.Attachment {
  private final ClientConnection connection;
  private final Stdio stdio;
  private final CompletableFuture<Void> started = new CompletableFuture<>();

  /** Kept open, so that the pty does not hang up when the command closes its streams. */
  private final @Nullable Descriptor slave;

  CommandAttachment(
      Invocation invocation, ClientConnection connection, Control control, Sandbox sandbox) {
    this.connection = connection;
    connection.onSignal(
        (number, wholeGroup) -> {
          var unused = started.thenRun(() -> control.signal(number, wholeGroup));
        });
    boolean anyTerminal = false;
    for (StandardStream stream : StandardStream.values()) {
      anyTerminal |= invocation.isTerminal(stream);
    }
    slave = anyTerminal ? relay(sandbox.openTerminal()) : null;
    long terminal = slave == null ? Stdio.NO_TERMINAL : slave.number();
    stdio =
        new Stdio(
            choose(invocation, StandardStream.IN, terminal),
            choose(invocation, StandardStream.OUT, terminal),
            choose(invocation, StandardStream.ERR, terminal),
            terminal,
            connection.clientPid());
    connection.send(new Message(ClientProtocol.FORWARD_SIGNALS));
  }

  @Override
  public Stdio stdio() {
    return stdio;
  }

  @Override
  public void started() {
    started.complete(null);
  }

  @Override
  public void suspended() {
    connection.send(new Message(ClientProtocol.SUSPENDED));
  }

  @Override
  public void close() {
    if (slave != null && slave.number() >= 0) {
      connection.ask(new Message(ClientProtocol.END_RELAY));
      slave.close();
    }
  }

  /** Hands the pty to the client, which gives it the terminal's settings before anything runs. */
  private Descriptor relay(Sandbox.Pty pty) {
    try (Descriptor master = new Descriptor(pty.master());
        Descriptor commandSide = new Descriptor(pty.slave())) {
      if (!connection
          .ask(new Message(ClientProtocol.BEGIN_RELAY).putDescriptor(master.number()))
          .succeeded()) {
        throw new PlinthException("the client's terminal has gone, so nothing ran.");
      }
      return new Descriptor(commandSide.release());
    }
  }

  private static long choose(Invocation invocation, StandardStream stream, long terminal) {
    return invocation.isTerminal(stream) ? terminal : invocation.descriptor(stream);
  }
}
