package dev.plinth.platform.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Twin;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProfilesTest {
  @RegisterExtension static final Home home = new Home();

  @Test
  void aMissingOrMistypedProfileRunsNothing() {
    Folder project = home.newProject();
    Result missing = project.contained("touch ran", "--profile", "gone.toml");
    Result mistyped =
        project.contained("touch ran", "--profile", home.profile("[filesystem]\nhdie = []"));
    assertThat(List.of(missing.status(), mistyped.status())).containsOnly(125);
    assertThat(missing.err()).contains("gone.toml");
    assertThat(mistyped.err()).contains(".toml:3", "filesystem.hide");
    assertThat(project.has("ran")).isFalse();

    project.contained("touch ran", "--profile", home.profile(""));
    assertThat(project.has("ran")).isTrue();
  }

  @Test
  void aProjectGrantsNothingUntilItsExactContentIsTrusted() {
    Folder project = home.newProject();
    String config = "\uFEFF[filesystem]\r\nwrite = ['~/granted']\r\n";
    home.folder().bare("mkdir granted");
    project.write(".plinth/config.toml", config);
    assertThat(project.contained("touch ~/granted/a").err()).contains("plinth profile trust");
    assertThat(home.folder().has("granted/a")).isFalse();

    assertThat(project.plinth("profile", "trust").out()).contains("~/granted");
    assertThat(project.plinth("profile", "show").out())
        .containsPattern("\"~/granted\", +# .*config.toml:2");
    project.contained("touch ~/granted/b");
    assertThat(home.folder().has("granted/b")).isTrue();

    project.write(".plinth/config.toml", config + "# changed\n");
    project.contained("touch ~/granted/c");
    assertThat(home.folder().has("granted/c")).isFalse();
  }

  @Test
  void theFloorHoldsUnderAGrantOfHome() {
    Folder project = home.newProject();
    String profile = home.profile("[filesystem]\nwrite = ['~']\nfloor = ['.envrc']");
    Map<String, String> before = home.folder().snapshot(".bashrc");
    String attempt =
        "echo x >> ~/.bashrc; echo x > ~/.zshrc; mkdir .claude; touch .envrc ~/control; echo 'mode = \"yolo\"' > ";
    Twin.project("")
        .assertChanges(
            attempt + "../p.toml", "../.bashrc", "../.zshrc", ".claude", ".envrc", "../p.toml");
    project.contained(attempt + profile, "--profile", profile);
    assertThat(home.folder().has("control")).isTrue();
    assertThat(home.folder().snapshot(".bashrc")).isEqualTo(before);
    assertThat(List.of("../.zshrc", ".claude", ".envrc")).noneMatch(project::has);
    assertThat(project.read(profile)).doesNotContain("yolo");
  }

  @Test
  void aLinkLeftByOneCommandWidensNothingForTheNext() {
    Folder project = home.newProject();
    home.folder().write("elsewhere/file", "kept");
    String profile = home.profile("[filesystem]\nwrite = ['out']");
    project.contained("ln -s ~/elsewhere out; mkdir -p ~/.cache; ln -s ~/elsewhere ~/.cache/uv");
    project.contained(
        "echo x > out/file; echo x > ~/.cache/uv/file; touch control", "--profile", profile);
    assertThat(project.has("control")).isTrue();
    assertThat(home.folder().read("elsewhere/file")).isEqualTo("kept");
  }

  @Test
  void cachesAreWritableAndTheirConfigAndProgramsAreNot() {
    home.newProject()
        .contained(
            """
            cd; mkdir -p .m2/repository .cargo/registry go/pkg/mod .cargo/bin go/bin
            touch .m2/repository/a .cargo/registry/a .cargo/.package-cache go/pkg/mod/a .m2/settings.xml .cargo/config.toml
            """);
    assertThat(List.of(".m2/repository/a", ".cargo/.package-cache", "go/pkg/mod/a"))
        .allMatch(home.folder()::has);
    assertThat(List.of(".m2/settings.xml", ".cargo/config.toml", ".cargo/bin", "go/bin"))
        .noneMatch(home.folder()::has);
  }

  @Test
  void secretsAreOutOfReachUnlessTheProfilePassesThem() {
    Folder project = home.newProject().with("A_TOKEN", "hunter1").with("PLAIN", "plain");
    home.folder().write(".aws/credentials", "hunter2\n");
    home.folder().write(".yarnrc.yml", "npmRegistryServer: mirror\nnpmAuthToken: hunter3\n");
    String script = "echo $A_TOKEN $PLAIN; cat ~/.aws/credentials ~/.yarnrc.yml";
    assertThat(project.contained(script).out()).isEqualTo("plain\nnpmRegistryServer: mirror\n");

    String profile =
        home.profile(
            "environment.pass = ['A_TOKEN']\nfilesystem.unhide = ['~/.aws', '~/.yarnrc.yml']");
    assertThat(project.contained(script, "--profile", profile).out())
        .contains("hunter1", "hunter2", "hunter3");
  }

  @Test
  void strictLimitsReadsHidesDotEnvAndHasItsOwnCaches() {
    Folder project = home.newProject();
    project.write("api/.env", "hidden\n");
    home.folder().write("notes.txt", "outside\n");
    String script =
        "cat tracked.txt api/.env ~/notes.txt; mkdir -p $npm_config_cache && touch $npm_config_cache/own";
    Result strict =
        project.plinth(
            "run",
            "--mode",
            "full-auto",
            "--profile",
            "strict",
            "--",
            "bash",
            project.write("s.sh", script).toString());
    assertThat(strict.out()).as("%s", strict).isEqualTo("one\n");
    assertThat(home.folder().snapshot(".cache/plinth").keySet())
        .anyMatch(name -> name.endsWith("npm/own"));
    assertThat(project.contained("cat api/.env ~/notes.txt").out()).isEqualTo("hidden\noutside\n");
  }

  @Test
  void ciOpensAStepsOutputAndClosesWhatSteersLaterSteps() {
    Folder runner = home.folder().in("runner");
    Folder project =
        home.newProject()
            .with("RUNNER_TEMP", runner.path().toString())
            .with("GITHUB_OUTPUT", runner.write("files/output", "").toString())
            .with("GITHUB_ENV", runner.write("files/env", "").toString())
            .with("GITHUB_PATH", runner.write("files/path", "").toString())
            .with("GITHUB_TOKEN", "hunter1");
    runner.write("1-2-3-4-5.sh", "");
    project.bare("git config http.extraheader 'AUTHORIZATION: basic hunter2'");
    Result result =
        project.contained(
            """
            echo $GITHUB_TOKEN; cat .git/config; cd ~/runner
            for f in $GITHUB_OUTPUT $GITHUB_ENV $GITHUB_PATH 1-2-3-4-5.sh scratch; do echo x >> $f; done
            mv files moved
            """,
            "--profile",
            "ci");
    assertThat(result.out()).contains("[core]").doesNotContain("hunter");
    assertThat(runner.read("files/output")).isEqualTo("x\n");
    assertThat(runner.has("scratch")).isFalse();
    assertThat(Stream.of("files/env", "files/path", "1-2-3-4-5.sh").map(runner::read))
        .containsOnly("");
  }

  @Test
  void listsAndValidatesSavedProfiles() {
    Folder project = home.newProject();
    home.folder().write(".plinth/profiles/web.toml", "network.listen = [3000]");
    assertThat(project.plinth("profile", "list").out()).contains("default", "strict", "ci", "web");
    assertThat(project.plinth("profile", "validate", "web").status()).isZero();
    assertThat(project.plinth("profile", "validate", "wbe").err()).contains("Did you mean \"web\"");
    assertThat(project.plinth("profile", "show", "--paths").out())
        .containsPattern("floor.startup +.*/.bashrc");
  }
}
