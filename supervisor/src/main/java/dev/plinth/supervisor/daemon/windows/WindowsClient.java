package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.Console;
import dev.plinth.bridge.windows.NamedPipe;
import dev.plinth.bridge.windows.WindowsException;
import dev.plinth.bridge.windows.WindowsProcess;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.base.windows.CommandLines;
import dev.plinth.supervisor.base.windows.WindowsLocation;
import dev.plinth.supervisor.base.windows.WindowsPaths;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import dev.plinth.supervisor.cli.JvmSetup;
import dev.plinth.supervisor.daemon.windows.Channel.Frame;
import dev.plinth.supervisor.daemon.windows.Channel.Kind;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The {@code plinth} process on Windows. */
public final class WindowsClient {
  private static final int FAILED = 125;

  private static final int ATTEMPTS = 5;
  private static final int PING_INTERVAL_MILLIS = 1000;
  private static final String LAUNCHER_PREFIX = "PLINTH_LAUNCH_";

  private final Supervisors supervisors;
  private final ClientStreams streams;
  private final Semaphore signsOfLife = new Semaphore(0);
  private volatile @Nullable Channel accepted;

  private WindowsClient(Supervisors supervisors, ClientStreams streams) {
    this.supervisors = supervisors;
    this.streams = streams;
  }

  /** The arguments are read from the command line itself, or from plinth.cmd's variable. */
  public static void main(String[] lossy) throws IOException {
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.keySet().removeIf(name -> name.startsWith(LAUNCHER_PREFIX));
    WindowsVariables variables = new WindowsVariables(environment);
    if (!HostSystem.WINDOWS.isCurrent()) {
      System.err.println("plinth: lib/plinth.jar is the client for Windows. Run bin/plinth here.");
      System.exit(FAILED);
    }
    // Under java -jar, the class path is just lib/plinth.jar.
    Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    Distribution distribution = new Distribution(jar.resolve("../..").normalize());
    Nest nest =
        new Nest(
            Path.of(
                variables
                    .all()
                    .getOrDefault(PipeServer.HOME_VARIABLE, System.getProperty("user.home"))));
    requireLoadable(jar, List.of(lossy).indexOf("hook") == 0 ? ClientDeadline.BLOCKED : FAILED);
    JvmSetup.apply(nest, distribution);
    List<String> arguments = arguments();
    int status = arguments.indexOf("hook") == 0 ? ClientDeadline.BLOCKED : FAILED;
    try (ClientStreams streams = new ClientStreams()) {
      try {
        Supervisors supervisors =
            new Supervisors(
                new Nest(Path.of(resolve(nest.home()))),
                new Distribution(Path.of(resolve(distribution.root()))),
                variables);
        status = new WindowsClient(supervisors, streams).run(arguments);
      } catch (PlinthException | WindowsException | IOException e) {
        streams.write(
            2,
            ("plinth: " + SafeText.line(String.valueOf(e.getMessage())) + "\n")
                .getBytes(StandardCharsets.UTF_8));
      }
    }
    System.exit(status);
  }

  /** Java loads a DLL by its long name, which it passes through the ANSI code page. */
  private static void requireLoadable(Path jar, int status) throws IOException {
    Charset page = Charset.forName(System.getProperty("sun.jnu.encoding"));
    if (!page.newEncoder().canEncode(jar.toFile().getCanonicalPath())) {
      System.err.println(
          "plinth: Java cannot load libraries from Plinth's folder, since its path has characters outside the code page "
              + page
              + ". Move it to a folder such as C:\\Plinth.");
      System.exit(status);
    }
  }

  private static List<String> arguments() {
    List<String> words = CommandLines.split(WindowsProcess.ownCommandLine());
    List<String> given = words.stream().dropWhile(word -> !word.equals("-jar")).skip(2).toList();
    return given.isEmpty()
        ? CommandLines.split(System.getenv().getOrDefault(LAUNCHER_PREFIX + "ARGUMENTS", ""))
        : given;
  }

  /** One spelling for each folder, since the floor and the workspace are compared as text. */
  private static String resolve(Path folder) {
    String absolute = folder.toAbsolutePath().normalize().toString();
    WindowsLocation location = WindowsPaths.ofThisMachine().resolve(absolute, absolute).location();
    return location instanceof WindowsLocation.Local ? location.path() : absolute;
  }

  private int run(List<String> arguments) throws IOException {
    if (arguments.equals(List.of("stop"))) {
      return stop();
    }
    WindowsVariables variables = supervisors.variables();
    String directory = resolve(Path.of(""));
    WslRequest inside = WslRequest.of(arguments, directory, WindowsPaths.ofThisMachine()::unmapped);
    if (inside != null) {
      return new WslPassthrough(inside, variables).run();
    }
    if (arguments.indexOf("run") == 0 && directory.equalsIgnoreCase(variables.windowsDirectory())) {
      throw new PlinthException(
          "the current folder is "
              + directory
              + ", where cmd goes when it is started in a UNC folder. Enter that folder with pushd, or name it with --workspace.");
    }
    ClientDeadline.of(arguments).ifPresent(limit -> Background.run(() -> enforce(limit)));
    PipeRequest request =
        new PipeRequest(arguments, variables.all(), directory, streams.describe(), Console.id());
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try (NamedPipe pipe = supervisors.connect()) {
        requireOurs(pipe).close();
        Channel channel = new Channel(pipe);
        if (offer(channel, new Frame(Kind.REQUEST, 0, 0, request.encode()))) {
          return converse(channel);
        }
      }
    }
    throw new PlinthException(
        "the supervisor keeps dropping the call, so nothing ran. Run plinth stop, and try again.");
  }

  private void enforce(ClientDeadline deadline) {
    try {
      Thread.sleep(deadline.after().toMillis());
      while (!deadline.silence().isZero() && answersWithin(deadline.silence())) {
        Thread.sleep(PING_INTERVAL_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    try {
      streams.write(2, ("plinth: " + deadline.message() + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException nobodyReads) {
      // The status still tells.
    }
    System.exit(deadline.status());
  }

  private boolean answersWithin(Duration patience) throws InterruptedException {
    Channel channel = accepted;
    if (channel != null) {
      Background.run(() -> sendIfConnected(channel, new Frame(Kind.PING, 0)));
    }
    return signsOfLife.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS);
  }

  private int stop() {
    for (String name : supervisors.names()) {
      try (NamedPipe pipe = NamedPipe.connect(name)) {
        if (pipe != null) {
          try (WindowsProcess supervisor = requireOurs(pipe)) {
            Future<?> killer =
                Background.after(
                    ClientDeadline.MAX_SILENCE,
                    () ->
                        ProcessHandle.of(supervisor.id())
                            .ifPresent(ProcessHandle::destroyForcibly));
            try {
              offer(new Channel(pipe), new Frame(Kind.STOP, 0));
              supervisor.waitFor();
            } finally {
              killer.cancel(false);
            }
          }
        }
      }
    }
    return 0;
  }

  /** Any user can make a pipe of any name, and the request holds the whole environment. */
  private static WindowsProcess requireOurs(NamedPipe pipe) {
    WindowsProcess supervisor = pipe.trustedPeer();
    if (supervisor == null) {
      throw new PlinthException(
          "another user's process serves Plinth's pipe, so nothing was sent. End that process.");
    }
    return supervisor;
  }

  /** False if the supervisor was ending, and so did nothing. */
  private static boolean offer(Channel channel, Frame first) {
    try {
      channel.send(first);
      Frame answer = channel.receive();
      if (answer.kind() == Kind.REFUSED) {
        throw new PlinthException(StandardCharsets.UTF_8.decode(answer.body()).toString());
      }
      return true;
    } catch (IOException dropped) {
      return false;
    }
  }

  private int converse(Channel channel) {
    accepted = channel;
    signsOfLife.release();
    Console.onInterrupt(() -> sendIfConnected(channel, new Frame(Kind.INTERRUPT, 0)));
    try {
      while (true) {
        Frame frame = channel.receive();
        if (frame.kind() == Kind.EXIT) {
          return frame.number();
        }
        if (frame.kind() == Kind.PING) {
          signsOfLife.release();
        } else {
          Background.run(() -> sendIfConnected(channel, streams.serve(frame)));
        }
      }
    } catch (IOException e) {
      throw new PlinthException(
          "the supervisor ended during the call, and its commands with it. Check what was done before running it again.",
          e);
    }
  }

  private static void sendIfConnected(Channel channel, Frame frame) {
    try {
      channel.send(frame);
    } catch (IOException e) {
      // The main thread finds the pipe closed too, and reports that.
    }
  }
}
