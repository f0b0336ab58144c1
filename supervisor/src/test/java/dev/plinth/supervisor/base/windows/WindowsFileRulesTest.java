package dev.plinth.supervisor.base.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

class WindowsFileRulesTest {
  /** Has .git on the floor, .ssh hidden, and everything but C:\Work outside. */
  private static final FileRules BY_NAME =
      (FileRules)
          Proxy.newProxyInstance(
              FileRules.class.getClassLoader(),
              new Class<?>[] {FileRules.class},
              (proxy, method, arguments) -> {
                String path = (String) arguments[0];
                boolean write = method.getName().equals("judgeWrite");
                String rule =
                    path.contains(".ssh")
                        ? "secret"
                        : !write || path.matches("C:.Work.[^.].*")
                            ? null
                            : path.contains(".git") ? "floor.vcs" : "outside";
                return rule == null ? null : new Denial(Denial.Kind.WRITE, path, rule, "", "");
              });

  private final FileRules rules =
      new WindowsFileRules(
          BY_NAME,
          new WindowsPaths(
              new ModelDrives()
                  .hardLink("C:\\Work\\a", "C:\\Work\\.git\\config")
                  .hardLink("C:\\Work\\b", "C:\\Store\\b")
                  .hardLink("C:\\Work\\c", "C:\\Home\\.ssh\\key")),
          () -> "C:\\Work\\Dokumente");

  @Test
  void aHardLinkIsAsProtectedAsItsOtherNames() {
    assertThat(rules.judgeWrite("C:\\Work\\a", Act.MODIFY).rule()).isEqualTo("floor.vcs");
    assertThat(rules.judgeRead("C:\\Work\\c").rule()).isEqualTo("secret");
    assertThat(rules.judgeWrite("C:\\Work\\a", Act.REMOVE)).isNull();
    assertThat(rules.judgeWrite("C:\\Work\\b", Act.MODIFY)).isNull();
  }

  @Test
  void aProfileInMovedDocumentsIsOnTheFloor() {
    assertThat(rules.judgeWrite("C:\\Work\\Dokumente\\PowerShell\\Profile.ps1", Act.CREATE).rule())
        .isEqualTo("floor.startup");
    assertThat(rules.judgeWrite("C:\\Work\\dotfiles\\PowerShell\\Profile.ps1", Act.CREATE))
        .isNull();
  }
}
