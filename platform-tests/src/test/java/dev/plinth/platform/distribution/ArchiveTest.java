package dev.plinth.platform.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The archive that {@code mvn package} makes, installed as the manual says. */
@Tag("once")
class ArchiveTest {
  @RegisterExtension static final Home HOME = new Home();

  @Test
  void itRunsThroughALinkFromAPathWithSpacesAndUnpacksNothing() {
    Folder home = HOME.folder().with("TARGET", Home.DISTRIBUTION.getParent().toString());
    assumeTrue(home.bare("ls \"$TARGET\"").contains(".tar.gz"), "a quick build makes no archive");
    home.bare(
        """
        mkdir bin 'my tööls'; tar -xzf "$TARGET"/plinth-[0-9]*.tar.gz -C 'my tööls'
        ln -s "$PWD/my tööls"/plinth-*/bin/plinth bin/
        """);
    String listing = "find my* -type f -exec cksum {} +";
    String installed = home.bare(listing);
    Folder project =
        HOME.newProject().with("PATH", HOME.path() + "/bin:" + home.environment().get("PATH"));

    project.bare("plinth run --mode full-auto -c 'echo ok > made'");
    project.write("script", "echo x >> .git/config");
    Result refused =
        project.exec(List.of("plinth", "run", "--mode", "full-auto", "-c", "sh script"));

    assertThat(project.read("made")).isEqualTo("ok\n");
    assertThat(refused.status()).isNotZero();
    assertThat(project.read(".git/config")).doesNotEndWith("x\n");
    assertThat(home.bare(listing)).isEqualTo(installed);
    assertThat(home.bare("find . -name '*.so' -o -name '*.dylib' | grep -v '^./my ' || true"))
        .isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theOneWithJavaRunsWhereThereIsNoOtherAndMapsItsClassesAtTheFirstStart() {
    try (Home fresh = new Home()) {
      Folder home = fresh.folder().with("TARGET", Home.DISTRIBUTION.getParent().toString());
      assumeTrue(home.bare("ls \"$TARGET\"").contains("with-java"), "jlink made no runtime");
      assumeTrue(
          home.exec(List.of("unshare", "-Urm", "true")).status() == 0, "needs user namespaces");
      home.bare("tar -xzf \"$TARGET\"/plinth-with-java-*.tar.gz; mv plinth-[0-9]* 'my plinth'");
      Folder project = fresh.newProject();
      project.write("Makefile", "test:\n\techo ok > made\n\t-echo x > .git/planted\n");
      project.write(
          "../job",
          """
          mount -t tmpfs none "$JAVA_HOME"
          [ ! -d /usr/lib/jvm ] || mount -t tmpfs none /usr/lib/jvm
          if java -version; then exit 1; fi
          PATH="$HOME/my plinth/bin:$PATH"
          trap 'plinth stop' EXIT
          plinth run --mode full-auto -c 'for each in 1; do make test; done'
          grep -lsF "$HOME/my plinth/runtime/lib/plinth.jsa" /proc/[0-9]*/maps || true
          """);

      String out = project.bare("unshare -Urm bash -e ../job");

      assertThat(project.read("made")).isEqualTo("ok\n");
      assertThat(project.has(".git/planted")).isFalse();
      assertThat(out).contains("/maps");
    }
  }

  @Test
  void theLibraryThatMacOsUsesLoadsFromTheDistribution() {
    Folder home = HOME.folder().with("DIST", Home.DISTRIBUTION.toString());
    home.write(
        "Probe.java",
        """
        import dev.plinth.bridge.posix.*;
        import dev.plinth.supervisor.base.*;
        import java.nio.file.Path;
        class Probe {
          public static void main(String[] paths) throws Exception {
            dev.plinth.supervisor.cli.JvmSetup.apply(
                new Nest(Path.of(paths[0])), new Distribution(Path.of(paths[1])));
            var named = dev.plinth.supervisor.workspace.authorship.FileStat.of("/dev/null");
            var devices = PinnedDirectory.walk(java.util.List.of("dev".getBytes()));
            var open = OpenFileStat.of(devices.openForReading("null".getBytes()));
            System.out.print(open.is(named.device(), named.inode()) + " " + open.is(named.device(), 0));
          }
        }
        """);
    assertThat(
            home.bare("\"$JAVA_HOME/bin/java\" -cp \"$DIST/lib/*\" Probe.java \"$HOME\" \"$DIST\""))
        .isEqualTo("true false");
  }

  @Test
  void theLicenceListNamesExactlyTheLibrariesThatAreShipped() throws IOException {
    List<String> listed =
        Files.readAllLines(Home.DISTRIBUTION.resolve("THIRD-PARTY.md")).stream()
            .filter(line -> line.startsWith("| `"))
            .map(line -> line.substring(3, line.lastIndexOf('`')))
            .toList();
    assertThat(libraries().map(jar -> jar.replaceFirst("-\\d.*", "")))
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  @Test
  void everyLibraryIsAFinalRelease() {
    assertThat(libraries()).allMatch(jar -> jar.matches(".*-[\\d.]+(Final\\.)?jar"));
  }

  private static Stream<String> libraries() {
    return Stream.of(Home.DISTRIBUTION.resolve("lib").toFile().list())
        .filter(name -> name.endsWith(".jar") && !name.startsWith("plinth"));
  }

  @Test
  void completionOffersCommandsAndModes() {
    Folder home = HOME.folder();
    home.write("completion", home.plinth("completion", "bash").out());
    String complete =
        """
        . ./completion; set +e
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_plinth 2>/dev/null; echo "${COMPREPLY[*]}"; }
        offer plinth com; offer plinth run --mode fu
        """;
    assertThat(home.bare(complete)).isEqualTo("completion\nfull-auto\n");
  }
}
