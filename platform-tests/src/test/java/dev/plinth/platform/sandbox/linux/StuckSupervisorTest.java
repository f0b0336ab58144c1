package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients end when the supervisor is stopped, and leave none of their streams open. */
@EnabledOnOs(OS.LINUX)
class StuckSupervisorTest {
  @RegisterExtension static final Home HOME = new Home();

  /** Finds this home's supervisor by its output file. */
  private static final String START =
      """
      $P run --mode full-auto -- true
      for process in /proc/[0-9]*; do
        case $(readlink $process/fd/1) in ~/.plinth/run/*.sock.out)
          grep -qa java.io.tmpdir= $process/cmdline && supervisor=${process#/proc/} ;;
        esac
      done 2> /dev/null
      : ${supervisor:?was not found}
      """;

  @Test
  void aHookBlocksItsCallAndStopEndsTheSupervisor() {
    Result result =
        afterStart(
            HOME.newProject(),
            """
            kill -STOP $supervisor
            for agent in claude codex gemini opencode; do
              # Like an agent, this writes the whole payload and reads to the end.
              { head -c 1000000 /dev/zero | $P hook $agent; echo $?; } 2>&1 | cat > $agent &
            done
            wait; cat claude codex gemini opencode
            $P stop; echo $?; readlink /proc/$supervisor/fd/1
            """);
    assertThat(result.out()).as("%s", result).matches("(plinth: .*call is blocked.*\n2\n){4}0\n");
  }

  @Test
  void aTimeoutHoldsBeforeAndAfterTheCommandHasStarted() {
    Folder project = HOME.newProject();
    project.write("slow.sh", "echo started; exec sleep 600");
    Result result =
        afterStart(
            project,
            """
            kill -STOP $supervisor
            { $P run --mode full-auto --timeout 0.5s -- touch ran; echo $?; } | cat
            { $P run --mode full-auto --timeout=3s -- sh slow.sh; echo $?; } |
              { read -r; kill -STOP $supervisor; cat; }
            """);
    assertThat(result.out()).as("%s", result).isEqualTo("124\n124\n");
    assertThat(result.err()).contains("stopped or stuck");
    assertThat(project.has("ran")).isFalse();
  }

  private static Result afterStart(Folder project, String script) {
    return project.with("P", Folder.PLINTH).exec(List.of("bash", "-c", START + script));
  }
}
