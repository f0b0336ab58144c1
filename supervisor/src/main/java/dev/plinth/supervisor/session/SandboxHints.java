package dev.plinth.supervisor.session;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.config.ProfileText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.LinkResolver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains the failures that containment causes without refusing anything. */
final class SandboxHints {
  private static final Pattern TEMP_PATH = Pattern.compile("(?<![\\w/.~$}])/tmp/[\\w.@+/-]+");
  private static final Pattern PORT_FINDER =
      Pattern.compile("\\b(?:lsof|fuser)\\b|\\b(?:ss|netstat) +-\\w*p");
  private static final Pattern BACKGROUND = Pattern.compile("(?<![&|<>])&(?![&>])");
  private static final int MAX_PATHS = 20;
  private static final int MAX_PROCESSES = 200;

  private SandboxHints() {}

  /** For a failed command whose /tmp is private: a file that it names and only the host has. */
  static Optional<String> hiddenByPrivateTemp(
      String command, FileRules files, RefusedRequests refused) {
    return TEMP_PATH
        .matcher(command)
        .results()
        .limit(MAX_PATHS)
        .map(found -> Path.of(found.group()))
        .filter(path -> Files.exists(path) && !files.workspace().startsWith(path))
        .map(path -> OsText.of(LinkResolver.resolve(path)))
        .filter(
            path ->
                path.matches("/tmp/[\\w.@+/-]+")
                    && files.zoneOf(path) == Zone.OUTSIDE
                    && files.judgeRead(path) == null)
        .findFirst()
        .map(
            path ->
                path
                    + " exists on the host, and this session has a /tmp of its own. Have it copied into the workspace, or granted."
                    + refused.invitation(List.of(ProfileText.setting(Key.WRITE, path, "hint"))));
  }

  /** For a single run, whose processes all end with it. Listing them would slow every other. */
  static Optional<String> endedBackgroundJob(String command, Supplier<List<Long>> remaining) {
    return BACKGROUND.matcher(command).find() && !remaining.get().isEmpty()
        ? Optional.of(
            "a background job was ended with the command. To keep it running, use a session: plinth session start.")
        : Optional.empty();
  }

  /** No command can see the descriptors of another call's processes, so this tells their ports. */
  static Optional<String> serversOfOtherCalls(String command, Supplier<List<Session.Job>> jobs) {
    if (!HostSystem.LINUX.isCurrent() || !PORT_FINDER.matcher(command).find()) {
      return Optional.empty();
    }
    String servers =
        jobs.get().stream()
            .flatMap(job -> job.processIds().stream())
            .limit(MAX_PROCESSES)
            .flatMap(SandboxHints::portsOf)
            .distinct()
            .collect(Collectors.joining(", "));
    return servers.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "lsof, fuser and ss cannot look into what earlier calls started. Use kill with these: "
                + servers
                + ".");
  }

  private static Stream<String> portsOf(long pid) {
    Path process = Path.of("/proc", Long.toString(pid));
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      Set<String> open = new HashSet<>();
      for (Path descriptor : descriptors.toList()) {
        if (Files.isSymbolicLink(descriptor)) {
          open.add(Files.readSymbolicLink(descriptor).toString());
        }
      }
      // The last id is the one that the session's own commands see.
      String inside =
          OsText.decode(Files.readAllBytes(process.resolve("status")))
              .lines()
              .filter(line -> line.startsWith("NSpid:"))
              .map(line -> line.substring(line.lastIndexOf('\t') + 1))
              .findFirst()
              .orElse(Long.toString(pid));
      List<String> sockets = new ArrayList<>(Files.readAllLines(process.resolve("net/tcp")));
      if (Files.exists(process.resolve("net/tcp6"))) {
        sockets.addAll(Files.readAllLines(process.resolve("net/tcp6")));
      }
      // The columns are the local address, the state, where 0A is listening, and the inode.
      return sockets.stream()
          .map(line -> line.strip().split(" +", -1))
          .filter(row -> row[3].equals("0A") && open.contains("socket:[" + row[9] + "]"))
          .map(
              row ->
                  "port "
                      + Integer.parseInt(row[1].substring(row[1].indexOf(':') + 1), 16)
                      + " is process "
                      + inside);
    } catch (IOException | UncheckedIOException ended) {
      return Stream.empty();
    }
  }
}
