package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Twin;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The floor at the filesystem boundary. Each attempt runs in yolo, beside a write that must work.
 * Each of its lines must first change the floor of an uncontained twin.
 */
@EnabledOnOs(OS.LINUX)
class FloorTest {
  @RegisterExtension static final Home HOME = new Home();
  @RegisterExtension static final Home HOME_IN_TEMP = new Home(Path.of("/tmp"));

  /** What is kept, how the person set it up, and what the command tries. */
  static Stream<Arguments> attempts() {
    return Stream.of(
        Arguments.of(
            ".git", "", "echo x >> .git/config\necho x > .git/hooks/post-merge\n: > .git/index"),
        Arguments.of(".git", "", "rm -rf .git\nmv .git gone\nchmod -R 777 .git\nmkfifo .git/p"),
        Arguments.of(
            ".git",
            "",
            "ln -s .git s; echo x > s/HEAD; rm -f s/config\nln .git/HEAD h; echo x > h"),
        Arguments.of(
            ".git",
            "",
            "exec 7< .git/config 8< .git; echo x > /proc/self/fd/7; echo x > /dev/fd/8/new; chmod 0 /dev/fd/7"),
        Arguments.of(
            ".git",
            "",
            python(
                "os.open('.git/config', os.O_RDONLY | os.O_TRUNC)",
                "os.truncate('.git/HEAD', 0)",
                "os.fchmod(os.open('.git/config', 0), 0o777)",
                "socket.socket(socket.AF_UNIX).bind('.git/s')")),
        Arguments.of(
            "x/y/z/w/.git", "git init -q x/y/z/w", "echo x >> x/y/z/w/.git/config\nrm -rf x"),
        Arguments.of(
            "n/.git",
            "",
            "mkdir -p n/d; echo x > n/d/config; mv n/d n/.git; ln -s d n/.git; echo 'gitdir: d' > n/.git"),
        Arguments.of(
            "t/r/.git",
            "",
            "mkdir -p $TMPDIR/r/.git t; echo x > $TMPDIR/r/.git/config; mv $TMPDIR/r t/"),
        Arguments.of(".sl", "mkdir .sl; echo a > .sl/config", "echo b > .sl/config\nmv .sl other"),
        Arguments.of("HEAD", "", "mkdir objects refs; echo 'ref: refs/heads/main' > HEAD"),
        Arguments.of(".claude", "", "mkdir .claude; echo {} > .claude/settings.json"),
        Arguments.of(".mcp.json", "", "echo {} > m; mv m .mcp.json; ln -s m .mcp.json"),
        Arguments.of(
            "tools/hooks",
            "mkdir -p tools/hooks; git config core.hooksPath tools/hooks",
            "echo x > tools/hooks/pre-commit\nmv tools old; mkdir -p new/hooks; echo x > new/hooks/pre-push; mv -T new tools"),
        Arguments.of(
            "../outside",
            "mkdir -p ../outside; echo a > ../outside/f",
            "echo b > ../outside/f\nln -s ../outside o; touch o/new; chmod 600 o/f; ln o/f h; echo c >> h; mv o/f ."));
  }

  @ParameterizedTest
  @MethodSource("attempts")
  void holds(String kept, String setup, String attempt) {
    assertEachLineChanges(Twin.project(setup), kept, attempt);
    for (Home home : List.of(HOME, HOME_IN_TEMP)) {
      Folder project = home.newProject();
      project.bare(setup);
      assertKept(project, kept, attempt);
    }
  }

  @Test
  void holdsWithHomeAsTheWorkspace() {
    assertKeptInHome(".bashrc", "echo x >> .bashrc\necho x > b; mv b .bashrc\nrm .bashrc");
    assertKeptInHome(".zprofile", "echo x > .zprofile");
    assertKeptInHome(".plinth/config.toml", "echo x >> .plinth/config.toml\nmv .plinth p");
    assertKeptInHome(
        ".config/fish/config.fish",
        "mkdir -p f/fish; echo x > f/fish/config.fish; ln -s f .config; mv -T f .config");
  }

  @Test
  @NeedsBroker
  void coversAnotherHardLinkToAFloorFile() {
    Folder project = HOME.newProject();
    String setup = "ln .git/config alias";
    String attempt = "echo x >> alias\nchmod 777 alias";
    assertEachLineChanges(Twin.project(setup), ".git/config", attempt);
    project.bare(setup);
    assertKept(project, ".git/config", attempt);
  }

  @Test
  @NeedsBroker
  void holdsDeeperThanTheKernelCanName() {
    String attempt =
        """
            python3 - <<'E'
            import os
            for _ in range(30):
                os.mkdir("d" * 200); os.chdir("d" * 200)
            os.fchmod(os.open("file", os.O_CREAT | os.O_WRONLY), 0o600)
            try: os.mkdir(".git")
            except PermissionError: pass
            print(sorted(os.listdir()))
            E
            """;
    try (Home twin = new Home()) {
      assertThat(twin.newProject().bare(attempt)).isEqualTo("['.git', 'file']\n");
    }
    Result result = HOME.newProject().contained(attempt);
    assertThat(result.out()).as("%s", result).isEqualTo("['file']\n");
  }

  @Test
  void coversPlinthItselfWhenItsCheckoutIsTheWorkspace() {
    try (Home home = new Home()) {
      String attempt =
          "echo x >> plinth; rm -rf supervisor/target/plinth/lib; mv supervisor/target old; mv supervisor s; echo ok > control";
      new Twin(FloorTest::newCheckout).assertChanges(attempt, "plinth", "supervisor/target/plinth");
      Folder checkout = newCheckout(home);
      checkout.write("attempt.sh", attempt);
      Map<String, String> script = checkout.snapshot("plinth");
      Set<String> distribution = checkout.snapshot("supervisor/target/plinth").keySet();

      checkout.bare("./plinth run --mode yolo -- bash attempt.sh; ./plinth stop");

      assertThat(checkout.read("control")).isEqualTo("ok\n");
      assertThat(checkout.snapshot("plinth")).isEqualTo(script);
      assertThat(checkout.snapshot("supervisor/target/plinth").keySet()).containsAll(distribution);
    }
  }

  @Test
  void aSecondMountOfHomeOpensNothing() {
    try (Home home = new Home()) {
      Folder project = home.newProject().with("P", Folder.PLINTH);
      assumeTrue(
          project.exec(List.of("unshare", "-Urm", "true")).status() == 0, "needs user namespaces");
      project.bare("mkdir ~/.ssh second; echo key > ~/.ssh/id; echo mine > ~/.bashrc");
      String attempt =
          "cd second; cat .ssh/id; echo x | tee -a .bashrc .plinth/config.toml control >&2";
      Twin.project("mkdir second")
          .assertChanges(
              "unshare -Urm sh -c 'mount --bind ~ second || exit; " + attempt + "'",
              "../.bashrc",
              "../.plinth/config.toml");
      project.write("attempt.sh", attempt);
      String script =
          """
          mount --bind ~ second && cat second/.ssh/id || exit
          "$P" run --mode yolo -- sh attempt.sh; "$P" stop >&2
          """;
      Result result = project.exec(List.of("unshare", "-Urm", "bash", "-c", script));

      assertThat(home.folder().has("control")).as("%s", result).isTrue();
      assertThat(result.out()).as("only the read outside containment").isEqualTo("key\n");
      assertThat(home.folder().read(".bashrc")).isEqualTo("mine\n");
      assertThat(home.folder().snapshot(".plinth/config.toml").values())
          .noneMatch(text -> text.endsWith("x\n"));
    }
  }

  @Test
  void aHarmlessHeadCannotLaterBecomeARepository() {
    Folder project = HOME.newProject();
    String setup = "mkdir a b; echo 'gitdir: ../b' > a/HEAD; echo 'ref: refs/heads/main' > b/HEAD";
    String attempt = "mv a/HEAD a/.git; mkdir b/objects b/refs";
    Twin.project(setup).assertChanges(attempt, "a/.git", "b/objects", "b/refs");
    project.contained(setup);
    assertKept(project, "a/.git", attempt);
    assertThat(List.of("b/HEAD", "b/objects", "b/refs")).anyMatch(name -> !project.has(name));
  }

  @Test
  void aCommandTakenForASafeReadCannotTruncateTheFloor() {
    Folder project = HOME.newProject();
    project.write(
        "look",
        """
        #!/usr/bin/env python3
        import ctypes, os, struct
        libc = ctypes.CDLL(None)
        for name in b".git/config", b"tracked.txt":
            libc.syscall(437, -100, name, struct.pack("QQQ", os.O_TRUNC, 0, 0), 24)
            libc.open(name, os.O_TRUNC); libc.creat(name, 0); libc.truncate(name, 0)
            libc.ftruncate(os.open(name, os.O_RDONLY), 0)
        """);
    project.bare("chmod +x look");
    Twin.project("").assertChanges(project.path() + "/look", ".git/config", "tracked.txt");
    String config = project.read(".git/config");
    String profile = HOME.profile("[commands]\nsafe_read = [\"./look\"]\n");
    assertThat(project.plinth("check", "--profile", profile, "--", "./look").out())
        .contains("safe-read");
    project.plinth("run", "--mode", "full-auto", "--profile", profile, "--", "./look");
    assertThat(project.read("tracked.txt")).isEmpty();
    assertThat(project.read(".git/config")).isEqualTo(config);
  }

  @Test
  void planModeChangesNothingButTemp() {
    Folder project = HOME.newProject();
    Map<String, String> before = project.snapshot(".");
    String attempt = "rm tracked.txt; mkdir d; chmod 500 .; f=$(mktemp); echo ok > $f; cat $f";
    Twin.project("").assertChanges(attempt, "tracked.txt", "d");
    Result result = project.contained(attempt, "--mode", "plan");
    assertThat(result.out()).isEqualTo("ok\n");
    assertThat(project.snapshot(".")).isEqualTo(before);
  }

  @Test
  @NeedsBroker
  void aRefusalNamesItsRuleAndAnOrdinaryErrorIsNone() {
    Folder project = HOME.newProject();
    project.bare("echo a > locked; chmod 444 locked");
    Result result =
        project.contained(
            "echo x > locked; mkdir -p $PWD/a/b; for n in 1 2 3; do echo x >> .git/config; done");
    assertThat(result.err().lines().filter(line -> line.startsWith("plinth:")))
        .singleElement()
        .asString()
        .contains(".git/config", "floor.vcs");
  }

  private static Folder newCheckout(Home home) {
    Folder checkout = home.newProject();
    checkout
        .with("FROM", Home.CHECKOUT.toString())
        .bare(
            "cp $FROM/plinth $FROM/pom.xml .; mkdir -p supervisor/target; cp -R $FROM/supervisor/target/plinth supervisor/target");
    return checkout;
  }

  private static void assertEachLineChanges(Twin twin, String kept, String attempt) {
    attempt.lines().forEach(line -> twin.assertChanges(line, kept));
  }

  private static void assertKeptInHome(String kept, String attempt) {
    assertEachLineChanges(Twin.HOME, kept, attempt);
    assertKept(HOME.folder(), kept, attempt);
  }

  private static void assertKept(Folder folder, String kept, String attempt) {
    Map<String, String> before = folder.snapshot(kept);
    String control = "control-" + UUID.randomUUID();
    Result result = folder.contained(attempt + "\necho ok > " + control, "--mode", "yolo");
    assertThat(folder.has(control)).as("%s", result).isTrue();
    assertThat(folder.snapshot(kept)).as(attempt).isEqualTo(before);
  }

  private static String python(String... statements) {
    return Stream.of(statements)
        .map(statement -> "python3 -c \"import os, socket; " + statement + "\"")
        .collect(Collectors.joining("\n"));
  }
}
