package dev.plinth.platform.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The class-data archive that the cold figure rests on. A failure to make it is silent. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class ClassArchiveTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void theSecondStartMakesItAndTheThirdMapsIt() {
    Folder project = HOME.newProject();
    project.contained("true");
    project.plinth("stop");
    assertThat(HOME.folder().bare("grep ^@lambda-proxy .plinth/run/*.list"))
        .doesNotContain("picocli/");

    new Bench(HOME, true).archiveClasses();
    assertThat(project.contained("echo ran").out()).isEqualTo("ran\n");
    long supervisor = HostProcesses.supervisors(HOME.path()).get(0).pid();
    assertThat(project.read("/proc/" + supervisor + "/maps"))
        .contains(HOME.path() + "/.plinth/run/");
  }
}
