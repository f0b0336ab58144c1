package dev.plinth.supervisor.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.Mode;
import dev.plinth.supervisor.base.Nest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A remembered mode may be stricter than the config, so one that cannot be read is an error. */
class SavedModeTest {
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aFolderThatCannotBeOpenedIsNotAnEmptyOne(@TempDir Path home) throws IOException {
    Nest nest = new Nest(home);
    assertThat(SavedMode.read(nest)).isEqualTo(new SavedMode(null, false));
    Path state = Files.createDirectories(nest.root()).resolve("state");
    Files.createSymbolicLink(state, state);
    assertThatThrownBy(() -> SavedMode.read(nest))
        .hasMessageContainingAll("cannot read", "mode.json");
  }

  @Test
  void aSwitchOfAnotherTypeIsNotOff(@TempDir Path home) throws IOException {
    Nest nest = new Nest(home);
    new SavedMode(Mode.PLAN, true).save(nest);
    assertThat(SavedMode.read(nest)).isEqualTo(new SavedMode(Mode.PLAN, true));
    Path file = nest.root().resolve("state/mode.json");
    Files.writeString(file, Files.readString(file).replace("true", "\"true\""));
    assertThatThrownBy(() -> SavedMode.read(nest)).hasMessageContaining("plan_first");
  }
}
