package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.NamedPipe;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.cli.Cli;
import dev.plinth.supervisor.cli.JvmSetup;
import dev.plinth.supervisor.cli.commands.CommandName;
import dev.plinth.supervisor.daemon.unix.Lifetime;
import dev.plinth.supervisor.daemon.windows.Channel.Frame;
import dev.plinth.supervisor.daemon.windows.Channel.Kind;
import dev.plinth.supervisor.sandbox.windows.WindowsContainment;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** The supervisor's process on Windows. */
public final class PipeServer {
  /** Carries the home, which the JVM would pass through the ANSI code page as an argument. */
  static final String HOME_VARIABLE = "USERPROFILE";

  private final NamedPipe.Listener listener;
  private final Cli cli;
  private final Lifetime lifetime;

  private PipeServer(NamedPipe.Listener listener, Cli cli) {
    this.listener = listener;
    this.cli = cli;
    lifetime = new Lifetime(cli::isIdle);
  }

  /**
   * Takes the pipe's name and the idle time in seconds. Ends at once if another serves the name.
   */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Nest nest = new Nest(Path.of(System.getenv(HOME_VARIABLE)));
    Distribution distribution = Distribution.current();
    JvmSetup.apply(nest, distribution);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> LoggerFactory.getLogger(PipeServer.class).error("uncaught", failure));
    Path lockFile = Supervisors.lockFile(nest, arguments[0]);
    try (FileChannel lock =
            FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        NamedPipe.Listener listener =
            lock.tryLock() == null ? null : NamedPipe.Listener.claim(arguments[0])) {
      if (listener != null) {
        new PipeServer(listener, new Cli(nest, distribution, CommandName.table()))
            .serveUntilEnd(Duration.ofSeconds(Long.parseLong(arguments[1])), lockFile);
      }
    }
    System.exit(0);
  }

  private void serveUntilEnd(Duration idleTime, Path lockFile) throws InterruptedException {
    Background.run(this::serveNext);
    lifetime.awaitEnd(idleTime, () -> Files.exists(lockFile));
    listener.close();
    cli.close();
    lifetime.awaitClients(Duration.ofSeconds(2));
  }

  private void serveNext() {
    try (NamedPipe pipe = listener.accept()) {
      if (pipe != null) {
        Background.run(this::serveNext);
        try (WindowsProcess client = pipe.trustedPeer()) {
          if (client != null) {
            serve(new Channel(pipe), client);
          }
        }
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(PipeServer.class).warn("dropped a client: {}", e.toString());
    }
  }

  private void serve(Channel channel, WindowsProcess client) throws IOException {
    Frame first = channel.receive();
    if (WindowsContainment.started(client)) {
      // Otherwise a command could answer its own prompts.
      refuse(channel, "Plinth cannot be used from a command that it runs. Run this outside it.");
    } else if (first.kind() == Kind.STOP) {
      channel.send(new Frame(Kind.ACCEPTED, 0));
      lifetime.end();
    } else {
      switch (lifetime.admit()) {
        case ADMITTED -> {
          try {
            invoke(channel, PipeRequest.decode(first.bytes()), client);
          } finally {
            lifetime.release();
          }
        }
        case FULL ->
            refuse(
                channel,
                "the supervisor is serving "
                    + Lifetime.MAX_CLIENTS
                    + " commands, its limit. Try again later.");
        case ENDING -> {}
      }
    }
  }

  private void invoke(Channel channel, PipeRequest request, WindowsProcess client)
      throws IOException {
    PipeConnection connection = new PipeConnection(channel);
    int status;
    try (PipeInvocation invocation = new PipeInvocation(request, connection, client)) {
      channel.send(new Frame(Kind.ACCEPTED, 0));
      Background.run(() -> connection.listen(invocation::interrupt));
      status = cli.execute(invocation);
    }
    channel.send(new Frame(Kind.EXIT, status));
  }

  private static void refuse(Channel channel, String reason) throws IOException {
    channel.send(new Frame(Kind.REFUSED, 0, 0, StandardCharsets.UTF_8.encode(reason)));
  }
}
