package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.cli.Cli;
import dev.plinth.supervisor.cli.JvmSetup;
import dev.plinth.supervisor.cli.commands.CommandName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * The supervisor's process. The client starts it with a socket that already listens, so that nobody
 * has to poll for it. Paths come in hexadecimal, since the launcher would decode them.
 */
public final class Main {
  private static final int LISTENER = 3;
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(2);

  private final Path socket;
  private final Object socketIdentity;
  private final Cli cli;
  private final Lifetime lifetime;
  private final Server server;

  private Main(Nest nest, Distribution distribution, String socketName) throws IOException {
    socket = nest.root().resolve("run").resolve(socketName);
    socketIdentity = identity(socket);
    cli = new Cli(nest, distribution, CommandName.table());
    // On another core, while this one loads JNA.
    Background.run(() -> cli.prepare("run"));
    lifetime = new Lifetime(cli::isIdle);
    try (Descriptor inherited = new Descriptor(LISTENER)) {
      // The copy closes on exec.
      server = new Server(Descriptor.duplicate(inherited.number()), cli, lifetime);
    }
  }

  /** Takes the home, the socket's name, the idle time in seconds and a class list's name. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Nest nest = new Nest(OsText.path(OsText.decode(HexFormat.of().parseHex(arguments[0]))));
    Distribution distribution = Distribution.current();
    JvmSetup.apply(nest, distribution);
    Main main = new Main(nest, distribution, arguments[1]);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> LoggerFactory.getLogger(Main.class).error("uncaught", failure));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> main.shutDown(arguments[3])));
    Background.run(main.server::serveNext);
    // Opens every jar, so that a rebuild cannot change the code under this process.
    ClassLoader.getSystemResource("no-such-resource");
    main.lifetime.awaitEnd(Duration.ofSeconds(Long.parseLong(arguments[2])), main::ownsSocket);
    System.exit(0);
  }

  private void shutDown(String classList) {
    lifetime.end();
    try {
      try {
        if (ownsSocket()) {
          Files.delete(socket.resolveSibling(socket.getFileName() + ".out"));
          Files.delete(socket);
        }
      } finally {
        cli.close();
        lifetime.awaitClients(SHUTDOWN_TIMEOUT);
      }
      handOverClassList(socket.resolveSibling(socket.getFileName() + ".classes"), classList);
    } catch (IOException | InterruptedException e) {
      // Logging would bring a deleted nest back, and the next client clears what is left.
    }
    // An orderly exit waits 300 ms for the threads that are blocked in native calls.
    Processes.signal((int) ProcessHandle.current().pid(), Processes.SIGKILL);
  }

  /** The next start turns the list of loaded classes into an archive, if it is a typical one. */
  private void handOverClassList(Path recorded, String name) throws IOException {
    if (server.ranCommand() && Files.exists(recorded)) {
      // Java 17 cannot archive a lambda that implements one of picocli's Java 5 interfaces, and
      // often crashes when it tries.
      List<String> lines = new ArrayList<>(Files.readAllLines(recorded));
      lines.removeIf(line -> line.startsWith("@lambda-proxy") && line.contains("picocli/"));
      AtomicFile.replace(recorded.resolveSibling(name), draft -> Files.write(draft, lines));
    }
    Files.deleteIfExists(recorded);
  }

  private boolean ownsSocket() {
    try {
      return identity(socket).equals(socketIdentity);
    } catch (IOException e) {
      return false;
    }
  }

  private static Object identity(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }
}
