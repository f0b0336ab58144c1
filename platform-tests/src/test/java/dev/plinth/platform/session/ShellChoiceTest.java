package dev.plinth.platform.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The text of {@code -c} is run by a shell that no command can have chosen. */
@DisabledOnOs(OS.WINDOWS)
class ShellChoiceTest {
  /** Not in /tmp, where no shell is trusted. */
  @RegisterExtension static final Home HOME = new Home(Path.of("/var/tmp"));

  @Test
  void noLinkOnThePathLeadsThroughTheWorkspace() {
    Folder project = HOME.newProject();
    project.write("bin/bash", "#!/bin/sh\necho planted\n");
    project.bare(
        """
        chmod +x bin/bash; mkdir ~/file ~/own hop; cp bin/bash ~/own/bash
        ln -s "$PWD/bin" ~/folder; ln -s "$PWD/bin/bash" ~/file/bash
        ln -s ~/own/bash hop/bash; ln -s "$PWD/hop" ~/through
        """);
    for (String entry : List.of("folder", "file", "through", "own")) {
      Folder caller = project.with("PATH", HOME.path().resolve(entry) + ":/usr/bin:/bin");
      assertThat(caller.plinth("run", "--mode", "full-auto", "-c", "echo approved").out())
          .as(entry)
          .isEqualTo(entry.equals("own") ? "planted\n" : "approved\n");
    }
  }
}
