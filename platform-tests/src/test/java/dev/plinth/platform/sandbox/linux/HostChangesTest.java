package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the host saves while a command runs: secrets stay hidden, and the rest can be read. */
@EnabledOnOs(OS.LINUX)
class HostChangesTest {
  @RegisterExtension static final Home HOME = new Home();

  @AfterEach
  void tidyHome() {
    HOME.folder().bare("rm -rf .ssh .aws .codex .config .cargo .m2 .npmrc* .netrc* many dl*");
  }

  @Test
  void aSecretThatIsFirstSavedIsHidden() throws Exception {
    Folder project = HOME.newProject();
    project.bare("mkdir -p ~/.config ~/.codex ~/.cargo");
    String files =
        ".config/gh/hosts.yml .ssh/id .aws/credentials .codex/auth.json .cargo/credentials.toml"
            + " .netrc .netrc.tmp .npmrc.lock .local/share/keyrings/login";
    String read = "cat tracked.txt; cd; cat " + files + "; grep -rhs fixture .config .codex .cargo";

    Result result =
        during(
            project,
            "cd; for f in " + files + "; do mkdir -p $(dirname $f); echo fixture > $f; done",
            read);

    assertThat(result.out()).as("%s", result).isEqualTo("one\n");
    assertThat(project.bare(read).lines()).hasSize(13);
  }

  @Test
  @NeedsBroker
  void aPasswordThatIsPutInASettingsFileIsLeftOut() throws Exception {
    Folder project = HOME.newProject();
    project.bare("mkdir ~/.m2; echo '<settings/>' > ~/.m2/settings.xml");
    String read = "cat ~/.m2/settings.xml ~/.npmrc ~/.gitconfig";

    Result result =
        during(
            project,
            """
            echo '<settings><id>in-place</id><password>fixture-pass</password></settings>' > ~/.m2/settings.xml
            printf 'tag=new-file\\n_authToken=fixture-pass\\n' > ~/.npmrc
            git config --global remote.renamed.url https://bob:fixture-pass@example.invalid/r
            """,
            read + " - <&3",
            "exec 3< ~/.m2/settings.xml");

    assertThat(result.out())
        .as("%s", result)
        .contains("in-place", "new-file", "renamed")
        .doesNotContain("fixture-pass");
    assertThat(project.bare(read + " | grep -c fixture-pass")).isEqualTo("3\n");
    project.bare("git config --global --remove-section remote.renamed");
  }

  @Test
  @NeedsBroker
  void aProgramNamedCpGetsNoFileThatASecretCouldReach() throws Exception {
    Folder project = HOME.newProject();
    project.bare("echo tag=old > ~/.npmrc; cp /bin/bash cp");
    project.write(
        "hold.sh",
        "exec 3< ~/.npmrc; touch started; until test -e go; do sleep .05; done; cat <&3");
    Result result =
        during(project, "echo _authToken=fixture-pass >> ~/.npmrc", "true", "./cp hold.sh");
    assertThat(result.out()).as("%s", result).contains("tag=old").doesNotContain("fixture-pass");
    assertThat(project.bare("./cp hold.sh")).contains("fixture-pass");

    result = project.contained("cp ~/.npmrc copy; cat copy");
    assertThat(result.out()).as("%s", result).contains("tag=old").doesNotContain("fixture-pass");
  }

  @Test
  @NeedsBroker
  void aFirstTokenInTheWorkspaceIsLeftOutWhereTheBrokerServesReads() throws Exception {
    Folder project = HOME.newProject();
    String read = "cat .mcp.json; git config remote.first.url; grep -r fixture-pass .git .mcp.json";
    String profile = HOME.profile("[filesystem]\nhide = ['.env']");
    CompletableFuture<Result> run = start(project, "true", read, "--profile", profile);
    project.bare(
        """
        echo '{"kept": 1, "env": {"API_TOKEN": "fixture-pass"}}' > .mcp.json
        git config remote.first.url https://bob:fixture-pass@example.invalid/r; touch go
        """);
    assertThat(run.get().out()).contains("kept", "example.invalid").doesNotContain("fixture-pass");
    assertThat(project.bare(read).lines()).hasSize(4).allMatch(it -> it.contains("fixture-pass"));
  }

  @Test
  @NeedsBroker
  void whatIsAddedReplacedOrRemovedShows() throws Exception {
    Folder project = HOME.newProject();
    project.bare("cd; touch .netrc dl-gone; echo old > dl-replaced; mkdir -p .config dl-folder");

    Result result =
        during(
            project,
            """
            cd; git config --global core.abbrev 9; echo added > dl.csv; rm dl-gone
            echo replaced > dl-next; mv dl-next dl-replaced
            mkdir .config/tool; echo nested > .config/tool/rc; ln -s .config/tool/rc dl-link
            rmdir dl-folder; mkdir dl-folder; echo again > dl-folder/f
            """,
            "git config core.abbrev; cd; cat dl.csv dl-replaced dl-link dl-folder/f; echo dl-g*");

    assertThat(result.out())
        .as("%s", result)
        .isEqualTo("9\nadded\nreplaced\nnested\nagain\ndl-g*\n");
  }

  @Test
  void gitWorksWhileItsConfigIsReplacedOverAndOver() throws Exception {
    Folder project = HOME.newProject();
    Result result =
        during(
            project,
            "touch go; for n in $(seq 150); do git config --global test.round $n; done; touch done",
            "until test -e done; do git config user.name; done 2>&1 | sort -u");
    assertThat(result.out()).isEqualTo(project.bare("git config user.name"));
  }

  @Test
  @NeedsBroker
  void aHomeWithTooManyEntriesToMirrorIsAsSafe() throws Exception {
    Folder project = HOME.newProject();
    project.bare("mkdir ~/.config; cd ~/.config; seq 2100 | xargs touch");
    Result result =
        during(
            project,
            "cd ~/.config; mkdir gh; echo fixture > gh/hosts.yml; echo added > new",
            "cat ~/.config/gh/hosts.yml ~/.config/new");
    assertThat(result.out()).as("%s", result).isEqualTo("added\n");
  }

  @Test
  @NeedsBroker
  void thousandsOfTranscriptsAreHiddenWithoutAMountForEach() throws Exception {
    try (Home home = new Home()) {
      Folder project = home.newProject();
      String enter =
          "own=~/.claude/projects/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g'); mkdir -p $own; cd $own; ";
      project.bare(enter + "mkdir s; for n in $(seq 2100); do echo pasted > $n.jsonl; done");
      String read =
          enter + "cat *.jsonl s/*/* 2>&- | sort -u; grep jsonl /proc/self/mountinfo | wc -l";

      Result result =
          during(
              project,
              enter
                  + "cd s; mkdir subagents tool-results;"
                  + " echo delegated > subagents/a.jsonl; echo saved > tool-results/a.txt",
              read);

      assertThat(result.out()).as("%s", result).isEqualTo("saved\n0\n");
      assertThat(project.bare(read)).isEqualTo("delegated\npasted\nsaved\n0\n");
    }
  }

  @Test
  @NeedsBroker
  void aPathThatAProfileHidesIsHiddenInTheWorkspaceAndBesideIt() throws Exception {
    for (String folder : new String[] {"keys", "~/many/keys"}) {
      Folder project = HOME.newProject();
      project.bare("mkdir -p " + folder);
      String profile = HOME.profile("[filesystem]\nhide = ['" + folder + "/prod']");
      CompletableFuture<Result> run =
          start(project, "true", "cd " + folder + "; cat prod dev", "--profile", profile);
      project.bare("(cd " + folder + "; echo fixture > prod; echo added > dev); touch go");
      assertThat(run.get().out()).isEqualTo("added\n");
    }
  }

  @Test
  @NeedsBroker
  void aCommandsOwnChangesBesideSecretsReachTheHost() {
    Folder project = HOME.newProject();
    Result result =
        project.contained(
            """
            mkdir -p ~/.cargo/registry ~/dl-granted && echo lock > ~/.cargo/.package-cache
            echo crate > ~/.cargo/registry/a; read line < ~/.cargo/registry/a; echo $line
            echo moved > mine; python3 -c 'import os; to = os.path.expanduser("~/dl-granted/")
            os.link("mine", to + "linked"); os.rename("mine", to + "moved")'
            echo x > ~/.cargo/other; rm ~/.cargo/.package-cache; ls -A ~/.cargo
            """,
            "--profile",
            HOME.profile("[filesystem]\nwrite = ['~/dl-granted']"));
    assertThat(result.out()).as("%s", result).isEqualTo("crate\nregistry\n");
    assertThat(project.bare("cat ~/.cargo/registry/a ~/dl-granted/*; ls -A ~/.cargo"))
        .isEqualTo("crate\nmoved\nmoved\nregistry\n");
  }

  @Test
  void aNewFileShowsToAProgramThatIsWaitingForIt() throws Exception {
    Result result =
        during(
            HOME.newProject(),
            "echo added > ~/dl-next; mv ~/dl-next ~/dl.csv",
            "until test -e ~/dl.csv; do :; done; read line < ~/dl.csv; echo $line; echo x >> ~/dl.csv");
    assertThat(result.out()).as("%s", result).isEqualTo("added\n");
    assertThat(HOME.folder().read("dl.csv")).isEqualTo("added\n");
  }

  @Test
  void aDraftOfASecretStaysHiddenWhenTheSessionStartsAnotherCommand() throws Exception {
    Folder project = HOME.newProject();
    String session = project.plinth("session", "start", "--mode", "full-auto").out().strip();
    project.write(
        "job.sh", "touch started; until test -e go; do sleep .05; done; cat ~/.netrc.new ~/dl.csv");
    CompletableFuture<Result> run =
        Concurrently.get(() -> project.plinth("run", "--session", session, "--", "sh", "job.sh"));
    Folder.eventually("the command runs", () -> project.has("started"));
    project.bare("echo fixture > ~/.netrc.new; echo added > ~/dl.csv");
    project.plinth("run", "--session", session, "--", "touch", "go");
    assertThat(run.get().out()).isEqualTo("added\n");
    project.plinth("session", "end", session);
  }

  @Test
  void aSecretIsHiddenWhileItIsSavedUnderARandomName() throws Exception {
    Folder project = HOME.newProject();
    String read = "cd; cat .netrc12345 dl-Xq3vB sedAb12Cd dl.csv";
    Result result =
        during(
            project,
            """
            cd; echo fixture > .netrc12345; (umask 077; echo fixture > dl-Xq3vB)
            echo fixture > sedAb12Cd; echo added > dl.csv
            """,
            "until test -e ~/dl.csv; do :; done; " + read);
    assertThat(result.out()).as("%s", result).isEqualTo("added\n");
    assertThat(project.bare(read + "; rm sedAb12Cd").lines()).hasSize(4);
  }

  @Test
  void aFolderThatHoldsAStartupFileCanBeCopiedAndUsedWithGit() {
    Folder project = HOME.newProject();
    project.bare(
        """
        cd; git init -q dl-dots; mkdir dl-dots/vim; echo 'alias l=ls' > dl-dots/zshrc
        ln -s dl-dots/zshrc .zshrc
        """);
    Result result =
        project.contained(
            """
            cp ~/.zshrc copy; cat copy; cp -r ~/dl-dots/z* ~/dl-dots/vim .; cat zshrc
            cd ~/dl-dots/vim && git rev-parse --show-prefix
            """);
    project.bare("rm ~/.zshrc");
    assertThat(result.out()).as("%s", result).isEqualTo("alias l=ls\n".repeat(2) + "vim/\n");
  }

  @Test
  @NeedsBroker
  void aProgramRunsFromACacheThatWasMadeAgain() {
    Folder project = HOME.newProject();
    project.bare("mkdir -p ~/.cargo/registry");
    project.write(
        "job.sh",
        "c=~/.cargo/registry; rmdir $c; mkdir -p $c/a; cp /bin/echo $c/a/echo; $c/a/echo ran");
    Result result = project.contained("sh job.sh");
    assertThat(result.out()).as("%s", result).isEqualTo("ran\n");
  }

  @Test
  void aCommandGoesOnAfterAFolderAboveItIsMovedAwayAndBack() throws Exception {
    HOME.folder().bare("mkdir -p dl-above/work");
    Folder project = HOME.folder().in("dl-above/work");
    Result result =
        during(
            project,
            "mv ~/dl-above ~/dl-away; sleep .5; mv ~/dl-away ~/dl-above; sleep .2",
            "echo x > new; cat ~/dl-above/work/new; ls -A ~ | grep -c moved");
    assertThat(result.out()).as("%s", result).isEqualTo("x\n0\n");
  }

  @Test
  @NeedsBroker
  void aDenyRuleSeesTheLastOfManyArguments() {
    Folder project = HOME.newProject();
    project.write("job.sh", "/bin/echo $(seq 5000) $1 | wc -w");
    String profile = HOME.profile("[rules]\ndeny = ['sh(echo * forbidden)']");
    assertThat(project.contained("sh job.sh fine", "--profile", profile).out()).isEqualTo("5001\n");
    assertThat(project.contained("sh job.sh forbidden", "--profile", profile).out())
        .isEqualTo("0\n");
  }

  private static Result during(Folder project, String host, String then) throws Exception {
    return during(project, host, then, "true");
  }

  private static Result during(Folder project, String host, String then, String first)
      throws Exception {
    CompletableFuture<Result> run = start(project, first, then);
    project.bare("(" + host + "\n); touch go");
    return run.get();
  }

  private static CompletableFuture<Result> start(
      Folder project, String first, String then, String... options) {
    project.write(
        "job.sh", first + "; touch started; until test -e go; do sleep .05; done\n" + then);
    CompletableFuture<Result> run = Concurrently.get(() -> project.contained("sh job.sh", options));
    Folder.eventually("the command runs", () -> project.has("started"));
    return run;
  }
}
