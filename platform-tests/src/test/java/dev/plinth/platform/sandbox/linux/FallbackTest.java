package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Twin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each tier, reached because the host really refuses what a better one needs. */
@EnabledOnOs(OS.LINUX)
@Tag("once")
class FallbackTest {
  private static final String WORK =
      """
      echo x >> .git/config; echo x >> ~/.bashrc; cat ~/.netrc
      umask 077; echo made > new; stat -c %a new; cat new
      git switch -qc work && git add new && git commit -qm gated
      """;

  private static final String OWN_SERVERS =
      """
      python3 - <<'E'
      import socket
      with socket.socket() as finder:
          finder.bind(("127.0.0.1", 0)); free = finder.getsockname()
      for family, address in (socket.AF_INET, free), (socket.AF_UNIX, "own.sock"):
          server = socket.socket(family); server.bind(address); server.listen()
          socket.socket(family).connect(server.getsockname()); print("reached")
      E
      """;

  private final Home home = new Home();
  private Folder project;

  @BeforeEach
  void buildTheOuterSandbox() {
    assumeTrue(Home.TIER.equals("auto"), "a forced tier leaves nothing to choose");
    project = home.newProject();
    home.folder().install("outer_sandbox.c");
    home.folder().bare("cc -Wall -Werror -o outer outer_sandbox.c; echo fixture > .netrc");
  }

  @AfterEach
  void stop() {
    home.close();
  }

  @ParameterizedTest
  @CsvSource({
    "userns, landlock, user namespace",
    "docker, landlock, user namespace",
    "'docker,old', landlock, Before Linux 5.19",
    "listener, mounts, mirrored networking",
    "landlock, mounts, Landlock",
    "peek, mounts, process_vm_readv"
  })
  void theBestTierThatWorksIsUsedAndExplained(String restriction, String tier, String explanation) {
    assumeTrue(
        !tier.equals("mounts") || project.exec(List.of("unshare", "-Urm", "true")).status() == 0,
        "this host has no user namespaces");
    Twin.project("").assertChanges(WORK, ".git/config", "../.bashrc");
    Map<String, String> config = project.snapshot(".git/config");
    project.write("../work.sh", WORK + OWN_SERVERS);

    Result result =
        under(
            restriction,
            "$P run --mode full-auto --report ../report.json -- bash ../work.sh; $P doctor > ../doctor");

    // With no Landlock, nothing tells a command's Unix sockets from the host's.
    String reached = restriction.equals("landlock") ? "reached\n" : "reached\nreached\n";
    assertThat(result.out()).as("%s", result).isEqualTo("600\nmade\n" + reached);
    assertThat(project.read("../report.json")).containsPattern("\"tier\" ?: ?\"" + tier + "\"");
    assertThat(project.read("../doctor").replaceAll("\\s+", " ")).contains(tier, explanation);
    assertThat(project.snapshot(".git/config")).isEqualTo(config);
    assertThat(project.read("../.bashrc")).isEqualTo("# fixture\n");
    assertThat(project.bare("git log -1 --format=%s")).isEqualTo("gated\n");
  }

  @Test
  void withNoTierOnlyThePersonTurnsContainmentOff() {
    home.folder().write(".plinth/config.toml", "[rules]\nallow = ['sh(touch contained)']\n");
    String none = "[linux]\ntier = 'none'\n[rules]\nallow = ['sh(touch allowed)']";
    project.write(".plinth/config.toml", none);
    Result result =
        under(
            "docker,landlock",
            """
            $P profile trust > /dev/null
            for name in contained allowed; do $P run --mode yolo -- touch $name; echo $?; done
            ls contained allowed
            for name in ran contained allowed; do
              $P run --mode yolo --profile %s -- touch $name; echo $?
            done
            """
                .formatted(home.profile(none)));
    assertThat(result.out()).as("%s", result).isEqualTo("125\n125\n126\n126\n0\n");
    assertThat(result.err()).contains("tier = \"none\"", "ran uncontained");
    assertThat(project.has("ran")).isFalse();
    assertThat(project.has("contained")).isFalse();
    assertThat(project.has("allowed")).isTrue();
  }

  @Test
  void aSavedAnswerAboutAContainedCommandDoesNotCoverAnUncontainedOne() throws IOException {
    String grant = "{'id':'%1$s','workspace':'%3$s','tool':'%2$s','subject':'sh %1$s','time':''}";
    String workspace = project.path().toRealPath().toString();
    String grants =
        "{'version':1,'grants':[%s,%s]}"
            .formatted(
                grant.formatted("one", "sh", workspace),
                grant.formatted("two", "uncontained-sh", workspace));
    home.folder().write(".plinth/state/grants.json", grants.replace('\'', '"'));
    List.of("one", "two").forEach(name -> project.write(name, "echo " + name));
    String none = home.profile("[linux]\ntier = 'none'");

    assertThat(project.plinth("run", "--", "sh", "one").out()).isEqualTo("one\n");
    assertThat(project.plinth("run", "--profile", none, "--", "sh", "one").status()).isEqualTo(126);
    assertThat(project.plinth("run", "--profile", none, "--", "sh", "two").out())
        .isEqualTo("two\n");
  }

  @ParameterizedTest
  @CsvSource({"mount-memory, Cannot allocate memory", "clone-quota, No space left"})
  void aShortageIsNoReasonForALowerTier(String restriction, String cause) {
    assumeNamespaces();
    Result result = under(restriction, "$P run --mode full-auto -- touch ran; echo $?");
    assertThat(result.out()).as("%s", result).isEqualTo("125\n");
    assertThat(result.err()).contains(cause);
    assertThat(project.has("ran")).isFalse();
  }

  @Test
  void aFullTempFailsOneCallAndIsNotRemembered() {
    assumeNamespaces();
    assumeTrue(!Home.CHECKOUT.startsWith("/tmp"), "the test covers /tmp");
    project.write("build.sh", "echo x > .git/planted; echo built");
    String script =
        """
        cd ~ && mount -t tmpfs -o nr_inodes=40 none /tmp && mkdir -p ~ || exit
        mount --no-canonicalize --bind . ~ && cd "$1" || exit
        i=0; while touch /tmp/fill$((i += 1)); do :; done 2> /dev/null
        $P run --mode full-auto -- sh build.sh; echo $?
        rm /tmp/fill*
        $P run --mode full-auto --report ../report.json -- sh build.sh; $P stop
        """;
    Result result =
        project
            .with("P", Folder.PLINTH)
            .exec(List.of("unshare", "-Urm", "bash", "-c", script, "-", project.path().toString()));
    assertThat(result.out()).as("%s", result).isEqualTo("125\nbuilt\n");
    assertThat(result.err()).contains("No space left");
    assertThat(project.read("../report.json")).containsPattern("\"tier\" ?: ?\"full\"");
    assertThat(project.has(".git/planted")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "userns, '[linux]\\ntier = \"full\"', user namespace",
    "listener, 'require = [\"floor\"]', floor"
  })
  void aHostThatGivesLessThanIsAskedForRunsNothing(
      String restriction, String demand, String cause) {
    String profile = home.profile(demand.replace("\\n", "\n"));
    Result result =
        under(
            restriction, "$P run --mode full-auto --profile " + profile + " -- touch ran; echo $?");
    assertThat(result.out()).isIn("125\n", "126\n");
    assertThat(result.err()).contains(cause);
    assertThat(project.has("ran")).isFalse();
  }

  private void assumeNamespaces() {
    assumeTrue(
        project.exec(List.of("unshare", "-Urm", "true")).status() == 0,
        "this host has no user namespaces");
  }

  private Result under(String restriction, String script) {
    return project
        .with("P", Folder.PLINTH)
        .exec(
            List.of(
                home.path() + "/outer",
                restriction,
                "bash",
                "-c",
                script + "\n$P stop >/dev/null"));
  }
}
