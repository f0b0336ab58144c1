package dev.plinth.profiles.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.floor.Act;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileAliasesTest extends ScopeFixture implements FileAliases {
  @Override
  public List<String> otherNames(String path) throws IOException {
    String name = Path.of(path).getFileName().toString();
    if (name.equals("unlisted")) {
      throw new IOException(name);
    }
    String other = Map.of("a", ".git/config", "b", "~/store/b", "c", "~/.ssh/key").get(name);
    return other == null ? List.of() : List.of(path(other).toString());
  }

  @Override
  public boolean isPowerShellProfile(String path) {
    return path.endsWith(".ps1");
  }

  @ParameterizedTest
  @CsvSource({
    "a, MODIFY, floor.vcs",
    "a, REMOVE, allowed",
    "b, MODIFY, allowed",
    "unlisted, MODIFY, floor.unresolved",
    "Profile.ps1, CREATE, floor.startup"
  })
  void aFileIsAsProtectedAsItsOtherNames(String name, Act act, String expected) {
    assertThat(rule(scope().withAliases(this).judgeWrite(path(name).toString(), act)))
        .isEqualTo(expected);
  }

  @Test
  void aHardLinkToASecretIsHidden() throws IOException {
    write("~/.ssh/key", "");
    assertThat(rule(scope().withAliases(this).judgeRead(path("c").toString()))).isEqualTo("secret");
  }
}
