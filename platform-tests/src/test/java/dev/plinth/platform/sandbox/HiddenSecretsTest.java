package dev.plinth.platform.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

class HiddenSecretsTest {
  private static final String SECRET = "fixture-pass";
  private static final String REMOTE =
      "git init -q %1$s; git -C %1$s remote add origin https://me:fixture-pass@example.invalid/a\n";

  @RegisterExtension static final Home home = new Home();

  @Test
  void copiesAndAgentsSettingsGiveNoSecretAway() {
    Folder project = home.newProject();
    Map<String, String> files = new LinkedHashMap<>();
    files.put(".claude.json.backup", SECRET);
    files.put(".claude/backups/one", SECRET);
    files.put(".claude/shell-snapshots/one.sh", SECRET);
    files.put(".aws.bak/credentials", SECRET);
    files.put(".netrc~", SECRET);
    files.put(".npmrc.2024-01-01", "_auth=" + SECRET);
    files.put(
        ".claude/settings.json", "{\"env\": {\"A_KEY\": \"" + SECRET + "\", \"B\": \"kept\"}}");
    files.put(".codex/config.toml", "[mcp_servers.a.env]\nA_KEY = '" + SECRET + "'");
    files.put(".config/fish/conf.d/a.fish", "set -gx A_KEY " + SECRET);
    files.forEach((name, text) -> home.folder().write(name, text + "\n"));
    String script = "cd; cat " + String.join(" ", files.keySet()) + "; true";

    assertThat(project.bare(script).lines()).filteredOn(line -> line.contains(SECRET)).hasSize(9);
    assertThat(project.contained(script).out()).contains("kept").doesNotContain(SECRET);
    files.forEach((name, text) -> assertThat(home.folder().read(name)).isEqualTo(text + "\n"));
  }

  @Test
  void startupFilesStillRunWithoutTheirSecrets() {
    Folder project = home.newProject();
    home.folder()
        .write(
            ".profile",
            """
            if true; then
              export A_KEY=fixture-pass
            fi
            . ~/.mine
            export C_TOKEN="$(cat ~/.token)" LAST=kept
            """);
    home.folder().write(".mine", "B_TOKEN='fixture-pass'; export B_TOKEN\n");
    home.folder().write(".token", SECRET);
    String script = "sh -ec '. ~/.profile; echo \"$A_KEY,$B_TOKEN,$C_TOKEN,$LAST\"'";

    assertThat(project.bare(script)).isEqualTo((SECRET + ",").repeat(3) + "kept\n");
    assertThat(project.contained(script)).isEqualTo(new Result(0, ",,,kept\n", ""));
  }

  @Test
  void otherRepositoriesLoseTheirTokensAndKeepWorking() {
    try (Home own = new Home()) {
      Folder project = own.newProject();
      project.contained("true");
      project.bare(REMOTE.formatted("vendor/lib") + REMOTE.formatted("../sibling"));
      String script = "git -C vendor/lib config remote.origin.url; grep url ../sibling/.git/config";

      assertThat(project.bare(script).lines()).hasSize(2).allMatch(line -> line.contains(SECRET));
      assertThat(project.contained(script).out().lines())
          .hasSize(2)
          .allMatch(line -> line.endsWith("https://example.invalid/a"));
    }
  }

  @Test
  void aRemovedVariableIsNamedAndAPasswordIsNotRecorded() {
    Folder project =
        home.newProject()
            .with("SSHPASS", SECRET)
            .with("DATABASE_URL", "postgres://me:" + SECRET + "@db.invalid/test");
    Result failed = project.contained("echo $SSHPASS $DATABASE_URL; exit 3", "--report", "r.json");
    assertThat(failed.out()).isEqualTo("postgres://db.invalid/test\n");
    assertThat(failed.err()).contains("DATABASE_URL, SSHPASS", "environment.pass");
    assertThat(project.read("r.json"))
        .containsPattern("\"removed_variables\": ?\\[\"DATABASE_URL\", ?\"SSHPASS\"]")
        .doesNotContain(SECRET);
    assertThat(project.contained("true").err()).isEmpty();

    Result refused = project.plinth("run", "--report", "r.json", "--", "mysql", "-pother-fixture");
    assertThat(refused.status()).isEqualTo(126);
    assertThat(refused.err() + project.read("r.json") + project.plinth("log", "--json").out())
        .contains("mysql -p***")
        .doesNotContain("other-fixture");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void diffDoesNotPrintAnEditedEnvFile() {
    Folder project = home.newProject();
    project.write(".env", "A=" + SECRET + "\n");
    project.contained("echo B=1 >> .env; echo C=shown > .env.example");
    assertThat(project.plinth("diff").out())
        .contains("modified .env", "shown")
        .doesNotContain(SECRET);
  }
}
