package dev.plinth.supervisor.base.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.files.FileAliases;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class WindowsFileRulesTest {
  private final FileAliases aliases =
      new WindowsFileRules(
          new WindowsPaths(new ModelDrives().hardLink("C:\\Work\\a", "C:\\Work\\.git\\config")),
          () -> "C:\\Work\\Dokumente");

  @Test
  void listsTheOtherNamesOfAFile() throws IOException {
    assertThat(aliases.otherNames("C:\\Work\\a")).contains("C:\\Work\\.git\\config");
    assertThat(aliases.otherNames("C:\\Work\\missing")).isEmpty();
  }

  @Test
  void findsAProfileInMovedDocuments() {
    assertThat(aliases.isPowerShellProfile("C:\\Work\\Dokumente\\PowerShell\\Profile.ps1"))
        .isTrue();
    assertThat(aliases.isPowerShellProfile("C:\\Work\\dotfiles\\PowerShell\\Profile.ps1"))
        .isFalse();
  }
}
