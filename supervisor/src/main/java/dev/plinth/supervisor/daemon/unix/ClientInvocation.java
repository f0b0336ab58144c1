package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Message;
import dev.plinth.supervisor.agents.hooks.HostedAgent;
import dev.plinth.supervisor.agents.ring.AgentClient;
import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.cli.Invocation;
import dev.plinth.supervisor.cli.StandardStream;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** An invocation that came from the C client. */
final class ClientInvocation implements Invocation, AgentClient, AutoCloseable {
  private final SocketRequest request;
  private final ClientConnection connection;
  private final Map<StandardStream, ClientStream> streams = new EnumMap<>(StandardStream.class);
  private final Server server;
  private final @Nullable AgentChannel channel;
  private volatile boolean startedCommand;

  /** The message is an INVOKE, whose descriptors this takes. */
  ClientInvocation(
      SocketRequest request,
      Message message,
      ClientConnection connection,
      Server server,
      @Nullable AgentChannel channel)
      throws IOException {
    this.request = request;
    this.server = server;
    this.channel = channel;
    this.connection = connection;
    if (message.descriptorsLeft() != StandardStream.values().length) {
      throw new IOException("the request does not carry three streams");
    }
    for (StandardStream stream : StandardStream.values()) {
      streams.put(stream, new ClientStream(message.takeDescriptor(), connection));
    }
  }

  @Override
  public List<String> arguments() {
    return request.arguments();
  }

  @Override
  public Map<String, String> environment() {
    return channel == null ? request.environment() : channel.environment;
  }

  @Override
  public Optional<HostedAgent> hosted() {
    return Optional.ofNullable(channel).map(ring -> ring.agent);
  }

  @Override
  public IntConsumer channel(
      HostedAgent agent, Map<String, String> environment, Runnable onRequest) {
    return new AgentChannel(server, agent, environment, onRequest);
  }

  @Override
  public boolean keyPressedSince(long nanos) {
    return connection.keyPressedSince(nanos);
  }

  @Override
  public Path directory() {
    return request.directory();
  }

  @Override
  public int umask() {
    return request.umask();
  }

  @Override
  public InputStream in() {
    return stream(StandardStream.IN).input();
  }

  @Override
  public OutputStream out() {
    return stream(StandardStream.OUT).output();
  }

  @Override
  public OutputStream err() {
    if (!startedCommand || !isTerminal(StandardStream.ERR)) {
      return stream(StandardStream.ERR).output();
    }
    return new OutputStream() {
      @Override
      public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        connection.send(
            new Message(ClientProtocol.NOTICE)
                .putBytes(Arrays.copyOfRange(bytes, offset, offset + length)));
      }
    };
  }

  @Override
  public long descriptor(StandardStream stream) {
    return request.streams().get(stream) == SocketRequest.StreamKind.CLOSED
        ? -1
        : stream(stream).number();
  }

  @Override
  public boolean isTerminal(StandardStream stream) {
    return request.streams().get(stream) == SocketRequest.StreamKind.TERMINAL;
  }

  @Override
  public Optional<PersonTerminal> terminal() {
    String id = request.terminalId();
    // Whatever terminal a client in an agent ring has, it is not the person who types there.
    return id.isEmpty() || channel != null
        ? Optional.empty()
        : Optional.of(new ClientTerminal(id, connection));
  }

  @Override
  public Streams commandStreams(Control control) {
    return sandbox -> {
      startedCommand = true;
      return new CommandAttachment(this, connection, control, sandbox);
    };
  }

  boolean startedCommand() {
    return startedCommand;
  }

  @Override
  public CompletableFuture<Void> disconnected() {
    return connection.gone();
  }

  @Override
  public void close() {
    for (ClientStream stream : streams.values()) {
      stream.close();
    }
  }

  private ClientStream stream(StandardStream stream) {
    return Objects.requireNonNull(streams.get(stream));
  }
}
