package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What the supervisor asks Apple's own programs, outside any policy and with no variables. */
final class AppleTools {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Pattern LISTENER =
      Pattern.compile("(?m)^tcp\\S* +\\d+ +\\d+ +\\S+\\.(\\d{1,5}) +\\S+ +LISTEN");

  private final Path root;
  private volatile @Nullable String git;
  private volatile @Nullable Path xcrunCache;
  private volatile boolean listsPorts = true;

  AppleTools(Path root) {
    this.root = root;
  }

  /** The program that a path stands for. {@code /usr/bin/git} only looks the real git up. */
  String behind(String program) {
    if (!program.equals("/usr/bin/git")) {
      return program;
    }
    String known = git;
    if (known == null) {
      known = ask("usr/bin/xcrun", "--find", "git");
      git = known;
    }
    return known != null && known.startsWith("/") ? known : program;
  }

  /** Where the person's own launchers remember the tools that they found. It need not exist. */
  @Nullable Path xcrunCache() {
    if (xcrunCache == null) {
      String folder = ask("usr/bin/getconf", "DARWIN_USER_TEMP_DIR");
      xcrunCache = folder == null ? null : OsText.path(folder).resolve("xcrun_db");
    }
    return xcrunCache;
  }

  /** The TCP ports on which anything listens now. Null if that cannot be told. */
  @Nullable Set<Integer> listeningPorts() {
    if (!listsPorts) {
      return null;
    }
    // Where netstat may not see sockets it succeeds with an empty list, so it must find this one.
    try (ServerSocket known = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String table = ask("usr/sbin/netstat", "-an", "-p", "tcp");
      Set<Integer> ports =
          LISTENER
              .matcher(table == null ? "" : table)
              .results()
              .map(row -> Integer.valueOf(row.group(1)))
              .collect(Collectors.toSet());
      return ports.remove(known.getLocalPort()) ? ports : null;
    } catch (IOException e) {
      return null;
    }
  }

  /** For a system on which a policy cannot close single ports. */
  void stopListingPorts() {
    listsPorts = false;
  }

  private @Nullable String ask(String program, String... arguments) {
    List<String> argv =
        Stream.concat(Stream.of(OsText.of(root.resolve(program))), Stream.of(arguments)).toList();
    ProcessBuilder builder =
        new ProcessBuilder(argv).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    try {
      Process process = builder.start();
      Future<?> deadline = Background.after(TIMEOUT, process::destroyForcibly);
      process.getOutputStream().close();
      try (InputStream output = process.getInputStream()) {
        String text = OsText.decode(output.readAllBytes()).strip();
        return process.onExit().join().exitValue() == 0 ? text : null;
      } finally {
        deadline.cancel(false);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(AppleTools.class).debug("cannot ask {}", program, e);
      return null;
    }
  }
}
