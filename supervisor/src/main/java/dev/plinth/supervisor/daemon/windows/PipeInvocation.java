package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.Handle;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.cli.Invocation;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A Windows client's call. A command gets the client's own handles, and its console if one is. */
final class PipeInvocation implements Invocation, PersonTerminal, AutoCloseable {
  private static final int SIGINT = 2;

  private final PipeRequest request;
  private final PipeConnection connection;
  private final WindowsProcess client;
  private final Map<StandardStream, Handle> handles = new EnumMap<>(StandardStream.class);
  private final CompletableFuture<Void> disconnected;
  private volatile Runnable onInterrupt;

  PipeInvocation(PipeRequest request, PipeConnection connection, WindowsProcess client) {
    this.request = request;
    this.connection = connection;
    this.client = client;
    disconnected = connection.gone().copy();
    onInterrupt = () -> disconnected.complete(null);
  }

  /** The person pressed Ctrl-C. */
  void interrupt() {
    onInterrupt.run();
  }

  @Override
  public List<String> arguments() {
    return request.arguments();
  }

  @Override
  public Map<String, String> environment() {
    return request.environment();
  }

  @Override
  public Path directory() {
    return Path.of(request.directory());
  }

  @Override
  public int umask() {
    return 0;
  }

  @Override
  public InputStream in() {
    return connection.input();
  }

  @Override
  public OutputStream out() {
    return connection.output(1);
  }

  @Override
  public OutputStream err() {
    return connection.output(2);
  }

  @Override
  public synchronized long descriptor(StandardStream stream) {
    long theirs = streamOf(stream).handle();
    return handles
        .computeIfAbsent(stream, unused -> theirs == 0 ? Handle.nullDevice() : client.take(theirs))
        .value();
  }

  @Override
  public boolean isTerminal(StandardStream stream) {
    return streamOf(stream).console();
  }

  @Override
  public Optional<PersonTerminal> terminal() {
    return atConsole() ? Optional.of(this) : Optional.empty();
  }

  @Override
  public String id() {
    return "console " + request.console();
  }

  @Override
  public Dialogue begin(boolean singleKeys) throws IOException {
    return new ConsolePrompt(connection, singleKeys);
  }

  @Override
  public Streams commandStreams(Control control) {
    onInterrupt = () -> control.signal(SIGINT, true);
    return sandbox ->
        new Attachment(
            new Stdio(
                descriptor(StandardStream.IN),
                descriptor(StandardStream.OUT),
                descriptor(StandardStream.ERR),
                atConsole() ? client.id() : Stdio.NO_TERMINAL));
  }

  @Override
  public CompletableFuture<Void> disconnected() {
    return disconnected;
  }

  @Override
  public void close() {
    disconnected.complete(null);
    releaseHandles();
  }

  /** Programs started by an agent have a hidden console, so having one shows nobody's presence. */
  private boolean atConsole() {
    return request.streams().stream().anyMatch(PipeRequest.Stream::console);
  }

  private PipeRequest.Stream streamOf(StandardStream stream) {
    return request.streams().get(List.of(StandardStream.values()).indexOf(stream));
  }

  private synchronized void releaseHandles() {
    handles.values().forEach(Handle::close);
    handles.clear();
  }

  private final class Attachment implements Streams.Attachment {
    private final Stdio stdio;

    Attachment(Stdio stdio) {
      this.stdio = stdio;
    }

    @Override
    public Stdio stdio() {
      return stdio;
    }

    @Override
    public void started() {
      if (atConsole()) {
        // The command gets Ctrl-C from the console, and may choose to go on.
        onInterrupt = () -> {};
      }
    }

    @Override
    public void close() {
      releaseHandles();
    }
  }
}
