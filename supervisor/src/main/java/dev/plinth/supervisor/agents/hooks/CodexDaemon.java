package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.session.Supervisor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import oshi.SystemInfo;
import oshi.software.os.OSProcess;

/**
 * Codex's shared daemon runs hooks with its own variables, and not those of the {@code codex} that
 * the person typed. So the hook could miss the session that they named, or use an earlier one.
 */
final class CodexDaemon {
  private static final Set<String> WITHOUT_DAEMON = Set.of("--no-daemon", "exec", "e");

  private CodexDaemon() {}

  /**
   * Throws if a Codex in this folder names another session than its daemon does. The other is never
   * adopted, since a contained command can start a process that looks like Codex.
   */
  static void requireSameSession(Path start, Map<String, String> environment) {
    String own = environment.getOrDefault(Supervisor.SESSION_VARIABLE, "");
    boolean daemon = false;
    boolean differs = false;
    for (ProcessHandle handle :
        ProcessHandle.allProcesses().filter(CodexDaemon::isCodex).toList()) {
      OSProcess process = new SystemInfo().getOperatingSystem().getProcess((int) handle.pid());
      Map<String, String> variables =
          process == null ? Map.of() : process.getEnvironmentVariables();
      if (process == null || !Objects.equals(variables.get("HOME"), environment.get("HOME"))) {
        continue;
      }
      List<String> words = process.getArguments();
      boolean same = variables.getOrDefault(Supervisor.SESSION_VARIABLE, "").equals(own);
      if (words.contains("app-server")) {
        daemon |= same;
      } else if (!same && words.stream().noneMatch(WITHOUT_DAEMON::contains)) {
        differs |= folderOf(process.getCurrentWorkingDirectory(), words).equals(start);
      }
    }
    if (daemon && differs) {
      throw new PlinthException(
          "Codex's daemon was started with another PLINTH_SESSION than the Codex in this folder,"
              + " so the call is blocked. Have the person start it again as `codex --no-daemon`.");
    }
  }

  private static boolean isCodex(ProcessHandle process) {
    return process.info().command().orElse("").matches("(?s).*/codex(-[^/]*)?( \\(deleted\\))?");
  }

  private static Path folderOf(String directory, List<String> words) {
    Path folder = Path.of("/").resolve(OsText.path(directory));
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      if ((word.equals("-C") || word.equals("--cd")) && i + 1 < words.size()) {
        return LinkResolver.resolve(folder.resolve(OsText.path(words.get(i + 1))));
      } else if (word.matches("(--cd=|-C).+")) {
        return LinkResolver.resolve(
            folder.resolve(OsText.path(word.replaceFirst("--cd=|-C=?", ""))));
      }
    }
    return folder;
  }
}
