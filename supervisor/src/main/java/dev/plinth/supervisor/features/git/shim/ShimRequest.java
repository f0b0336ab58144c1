package dev.plinth.supervisor.features.git.shim;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.features.CallChannel;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.Lists;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.Termination;
import dev.plinth.supervisor.workspace.repository.UnreadableRepositoryException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** One start of the shim: how it was called, its streams, and the connection for the answer. */
public final class ShimRequest implements AutoCloseable {
  /** The message types of the shim's main.c. */
  private static final int REQUEST = 1;

  private static final int EXECUTE = 2;
  private static final int EXIT = 3;
  private static final int TUNNEL = 4;

  private static final int SIGTERM = 15;
  public static final int REFUSED = 126;
  private static final int NOT_FOUND = 127;
  private static final Duration TIME_TO_CLEAN_UP = Duration.ofSeconds(2);

  private final Descriptor socket;
  private final List<String> argv;
  private final Map<String, String> environment = new LinkedHashMap<>();
  private final Path directory;
  private final int umask;
  private final List<Descriptor> streams;
  private final CompletableFuture<Boolean> abandoned = new CompletableFuture<>();

  /** Answers a request. A {@link GitDenied} or a failure is reported for it. */
  public interface Handler {
    void handle(ShimRequest request) throws IOException;
  }

  private ShimRequest(Descriptor socket, Message message) throws IOException {
    this.socket = socket;
    argv = message.takeStrings().stream().map(OsText::decode).toList();
    for (byte[] variable : message.takeStrings()) {
      String[] parts = OsText.decode(variable).split("=", 2);
      environment.putIfAbsent(parts[0], parts.length == 2 ? parts[1] : "");
    }
    String where = OsText.decode(message.takeBytes());
    umask = (int) message.takeNumber() & 0777;
    if (message.type() != REQUEST
        || argv.isEmpty()
        || message.descriptorsLeft() != 3
        || Stream.of(argv, environment.keySet(), environment.values(), List.of(where))
            .flatMap(Collection::stream)
            .anyMatch(text -> text.indexOf('\0') >= 0)) {
      throw new IOException("not a request of the git shim");
    }
    directory = OsText.path("/" + where);
    streams = List.of(message.takeDescriptor(), message.takeDescriptor(), message.takeDescriptor());
  }

  /** Reads one request from the socket and sees that it gets an answer. Blocks until then. */
  public static void serve(Descriptor socket, CallChannel channel, Handler handler) {
    try (socket;
        Message message = Message.receive(socket)) {
      if (message != null) {
        try (ShimRequest request = new ShimRequest(socket, message)) {
          request.answerBy(handler, channel);
        }
      }
    } catch (IOException e) {
      // The peer is gone or was never the shim, so there is nobody to tell.
    }
  }

  private void answerBy(Handler handler, CallChannel channel) throws IOException {
    try {
      handler.handle(this);
    } catch (GitDenied refusal) {
      channel.deny(refusal.of(commandLine()));
      exit(REFUSED);
    } catch (UnreadableRepositoryException e) {
      channel.deny(GitDenied.unclear(e.problem()).of(commandLine()));
      exit(REFUSED);
    } catch (IOException | RuntimeException e) {
      complain(e instanceof PlinthException ? String.valueOf(e.getMessage()) : e.toString());
      exit(125);
    }
  }

  /** The name that the shim was started under. */
  public String name() {
    return argv.get(0).substring(argv.get(0).lastIndexOf('/') + 1);
  }

  public List<String> arguments() {
    return argv.subList(1, argv.size());
  }

  public String commandLine() {
    return Words.join(Lists.concat(List.of(name()), arguments()));
  }

  public Map<String, String> environment() {
    return environment;
  }

  /** As the shim sees it, so it may lie in private temp. */
  public Path directory() {
    return directory;
  }

  public Descriptor input() {
    return streams.get(0);
  }

  /** A command that takes the shim's place at its streams. */
  public Command command(List<String> words, Map<String, String> variables, Path where) {
    return command(words, variables, where, input());
  }

  public Command command(
      List<String> words, Map<String, String> variables, Path where, Descriptor in) {
    Stdio stdio =
        new Stdio(in.number(), streams.get(1).number(), streams.get(2).number(), Stdio.NO_TERMINAL);
    return new Command(words, variables, where, umask, stdio);
  }

  /**
   * Waits for what runs in the shim's place, and ends it if the shim dies. A signal is negative.
   */
  public int await(Running running) throws IOException {
    Descriptor watched = Descriptor.duplicate(socket.number());
    Background.run(() -> watchShim(watched));
    CompletableFuture<Termination> end = running.termination();
    CompletableFuture.anyOf(end, abandoned).join();
    if (!end.isDone()) {
      running.signal(SIGTERM, true);
      Future<?> deadline = Background.after(TIME_TO_CLEAN_UP, running::killTree);
      end.join();
      deadline.cancel(false);
    }
    if (end.join() instanceof Termination.NotExecuted failure) {
      complain("cannot start " + name() + ": " + failure.error());
      return failure.notFound() ? NOT_FOUND : REFUSED;
    }
    return end.join() instanceof Termination.Exited exited
        ? exited.code()
        : -((Termination.Signalled) end.join()).signal();
  }

  /** Lets the shim become the first of these programs that exists, with its own rights. */
  public void execute(List<String> places, Map<String, String> variables) throws IOException {
    Stream<String> pairs = variables.entrySet().stream().map(Object::toString);
    answer(
        new Message(EXECUTE)
            .putStrings(places.stream().map(OsText::encode).toList())
            .putStrings(
                Lists.concat(List.of(name()), arguments()).stream().map(OsText::encode).toList())
            .putStrings(pairs.map(OsText::encode).toList()));
  }

  public void print(String text) throws IOException {
    streams.get(1).write(OsText.encode(text));
  }

  public void exit(int status) throws IOException {
    answer(new Message(EXIT).putNumber(status));
  }

  void tunnel(int port, String greeting) throws IOException {
    answer(new Message(TUNNEL).putNumber(port).putBytes(OsText.encode(greeting)));
  }

  @Override
  public void close() {
    streams.forEach(Descriptor::close);
    UnixSockets.shutdown(socket);
  }

  private void answer(Message message) throws IOException {
    // Whoever reads the shim's output must see its end when the shim exits.
    streams.forEach(Descriptor::close);
    message.send(socket);
  }

  private void complain(String text) throws IOException {
    streams.get(2).write(OsText.encode("plinth: git: " + SafeText.line(text) + "\n"));
  }

  /** The shim sends nothing after its request, so the read ends only when it has gone. */
  private void watchShim(Descriptor own) {
    try (own) {
      abandoned.complete(own.read(new byte[1]) == 0);
    } catch (IOException e) {
      abandoned.complete(true);
    }
  }
}
