package dev.plinth.platform.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.api.AgentCommand;
import dev.plinth.api.ApprovalRequest;
import dev.plinth.api.Plinth;
import dev.plinth.api.PlinthSession;
import dev.plinth.api.RunResult;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The Java API, and so {@code plinth serve}, on Windows' pipes. */
@EnabledOnOs(OS.WINDOWS)
@ResourceLock("windows")
class WindowsServeTest {
  @RegisterExtension static final WindowsHome HOME = new WindowsHome();

  @Test
  void anApprovedCommandPassesBytesUnchanged() throws Exception {
    byte[] input = new byte[200_000];
    new Random(1).nextBytes(input);
    AgentCommand copy =
        AgentCommand.argv(
                ProbeProgram.words(ProbeProgram.COMMAND, "copy", 3).toArray(String[]::new))
            .withInput(input);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    WindowsFolder desk = HOME.project();
    Plinth plinth =
        Plinth.installedAt(WindowsHome.DISTRIBUTION)
            .environment(desk.environment())
            .mode("ask")
            .approver(ApprovalRequest::yes);

    try (PlinthSession session = plinth.open(desk.path())) {
      RunResult result = session.run(copy, out, OutputStream.nullOutputStream());

      assertThat(result.status()).as("%s", result).isEqualTo(3);
      assertThat(out.toByteArray()).isEqualTo(input);
      assertThat(session.isContained()).isFalse();
    }
  }
}
