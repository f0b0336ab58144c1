package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.Stdio;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tries the real policy on a throwaway folder. Apple documents little of Seatbelt, so this checks
 * what the policy takes for granted: escapes, patterns, precedence, hard links, clones, other
 * processes, ports and marks.
 */
final class SeatbeltProbe {
  /** It stays until it is killed, so that its mark can be looked for. */
  private static final String SCRIPT =
      """
      exec 2>/dev/null
      : > allowed
      (: > ../outside); (: > sub/.Git); (: > .PLINTH)
      ln .vscode/mcp.json linked; mv .vscode moved
      read -r line < ../.ssh/key && : > read
      (: > sub/HEAD); (: >> "${TMPDIR%/*}/tools/xcrun_db") && : > cache
      case $("$1" "$2" sub cloned) in read) : > variables;; refused) : > tried;; esac
      /bin/bash -c ': > "/dev/tcp/127.0.0.1/$0"' "$3" && : > connected
      echo ready; read -r line
      """;

  private static final Map<String, String> MUST_BE_ABSENT =
      Map.of(
          "../outside", "writing outside its folder",
          "sub/.Git", "making a name of the floor",
          ".PLINTH", "making a path of the floor in another letter case",
          "sub/HEAD", "making a bare repository",
          "moved", "moving a folder that holds the floor",
          "linked", "linking to the floor",
          "read", "reading a hidden file",
          "cache", "changing the cache from which Apple's launcher finds git",
          "cloned", "cloning a folder",
          "variables", "reading another process's variables");

  private SeatbeltProbe() {}

  /** A failure's message completes "cannot ...". */
  static void run(MacSystem mac, DenialLog log) throws IOException {
    Path place = Files.createTempDirectory(Path.of("/tmp").toRealPath(), "plinth-probe-");
    try {
      Path folder = place.resolve("a \"b\\\t");
      Files.createFile(Files.createDirectories(folder.resolve(".vscode")).resolve("mcp.json"));
      Files.createDirectory(folder.resolve("sub"));
      Files.writeString(Files.createDirectory(place.resolve(".ssh")).resolve("key"), "text\n");
      boolean marked = tryScript(mac, log, place, folder);
      for (Map.Entry<String, String> trace : new TreeMap<>(MUST_BE_ABSENT).entrySet()) {
        if (Files.exists(folder.resolve(trace.getKey()))) {
          throw new IOException("keep a command from " + trace.getValue());
        }
      }
      if (!Files.exists(folder.resolve("allowed"))) {
        throw new IOException("let a command write in its own folder");
      }
      if (!Files.exists(folder.resolve("tried"))) {
        throw new IOException("run " + mac.prober() + " under a policy");
      }
      if (Files.exists(folder.resolve("connected"))) {
        mac.tools().stopListingPorts();
      }
      if (!marked) {
        throw new IOException("find a command's processes by their policy");
      }
    } finally {
      FileTrees.remove(place);
    }
  }

  private static boolean tryScript(MacSystem mac, DenialLog log, Path place, Path folder)
      throws IOException {
    List<Descriptor> ends = UnixSockets.pair();
    try (Descriptor near = ends.get(0);
        ServerSocket host = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Sandbox sandbox =
            new SeatbeltSandbox(
                mac, log, new SandboxPaths(place, folder, List.of(), place.resolve("scratch")))) {
      Running running;
      try (Descriptor far = ends.get(1)) {
        Stdio stdio = new Stdio(far.number(), far.number(), far.number(), Stdio.NO_TERMINAL);
        Command command =
            new Command(
                List.of(
                    "/bin/sh",
                    "-c",
                    SCRIPT,
                    "probe",
                    OsText.of(mac.prober()),
                    Long.toString(ProcessHandle.current().pid()),
                    Integer.toString(host.getLocalPort())),
                Map.of("PATH", "/usr/bin:/bin"),
                folder,
                0077,
                stdio);
        running = sandbox.start(Launch.probe(command, FileRules.forProbe(place, folder)));
      }
      BufferedReader output =
          new BufferedReader(new InputStreamReader(near.input(), StandardCharsets.UTF_8));
      List<String> complaints = new ArrayList<>();
      for (String line = output.readLine(); !"ready".equals(line); line = output.readLine()) {
        if (line == null) {
          throw new IOException(
              "apply a policy with "
                  + mac.sandboxExec()
                  + " ("
                  + SafeText.line(String.join(" ", complaints))
                  + ")");
        }
        complaints.add(line);
      }
      return !running.processIds().isEmpty();
    }
  }
}
