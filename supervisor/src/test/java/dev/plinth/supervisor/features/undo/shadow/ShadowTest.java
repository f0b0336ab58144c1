package dev.plinth.supervisor.features.undo.shadow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class ShadowTest {
  private static final String COMMIT =
      "git add .; git -c user.name=T -c user.email=t@t commit -qm c";

  private Path home;
  private Path workspace;
  private Path store;
  private ShadowScope scope;
  private Shadow shadow;

  @BeforeEach
  void makeFolders(@TempDir Path temp) throws IOException {
    home = temp.toRealPath();
    workspace = Files.createDirectory(home.resolve("w"));
    store = Files.createDirectory(home.resolve("shadow"));
    scope = new ShadowScope(List.of(workspace.toString()), Set.of());
    shadow = new Shadow(store);
  }

  private void shell(String script) throws Exception {
    ProcessBuilder builder = new ProcessBuilder("sh", "-ec", script).directory(workspace.toFile());
    builder.environment().put("HOME", home.toString());
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  /** As before a command. */
  private Map<String, String> refresh() throws IOException {
    shadow.accept(shadow.compare(scope), false);
    return shadow.fill(scope, new DataLossCheck(new Nest(home), workspace));
  }

  private ShadowEntry deleted(String name) throws Exception {
    shell("rm " + name);
    return shadow.compare(scope).gone().get(workspace + "/" + name);
  }

  private String textOf(ShadowEntry entry) throws IOException {
    try (InputStream content = shadow.open((ShadowEntry.Copy) entry.content(), entry.stat())) {
      return new String(content.readNBytes((int) entry.stat().size()), UTF_8);
    }
  }

  @Test
  void anUnchangedFileIsNotCopiedAgainEvenByAnotherSupervisorOrAfterARename() throws Exception {
    shell("mkdir d; echo small > d/a; yes large | head -n 100000 > d/b");
    refresh();
    Map<Long, Long> copies = new Copies(store).sizes();
    assertThat(copies.values()).containsExactlyInAnyOrder(6L, 600_000L);
    shadow = new Shadow(store);
    shell("mv d e; chmod 600 e/a");
    refresh();
    assertThat(new Copies(store).sizes()).isEqualTo(copies);
    assertThat(textOf(deleted("e/a"))).isEqualTo("small\n");
    assertThat(textOf(deleted("e/b"))).isEqualTo("large\n".repeat(100_000));
  }

  @Test
  void onlyWhatACommitHoldsByteForByteGoesWithoutACopy() throws Exception {
    shell(
        "git init -q; echo '*.bat text' > .gitattributes; printf 'a\\r\\n' > run.bat; echo a > plain;"
            + COMMIT
            + "; echo a > staged; git add staged");
    refresh();
    assertThat(deleted("plain").content()).isInstanceOf(ShadowEntry.Blob.class);
    ShadowEntry converted = deleted("run.bat");
    assertThat(textOf(converted)).isEqualTo("a\r\n");
    assertThat(converted.work()).isFalse();
    ShadowEntry staged = deleted("staged");
    assertThat(textOf(staged)).isEqualTo("a\n");
    assertThat(staged.work()).isTrue();
  }

  @Test
  void aFileIsCopiedOnceItsCommitHasGone() throws Exception {
    shell("git init -q; echo a > plain;" + COMMIT);
    refresh();
    shell("rm -rf .git");
    refresh();
    assertThat(textOf(deleted("plain"))).isEqualTo("a\n");
  }

  @Test
  void outputIsCopiedOnceItIsTrackedAndWorkNeverBecomesOutput() throws Exception {
    shell(
        "git init -q; mkdir node_modules dist; echo a | tee node_modules/a node_modules/b dist/c");
    for (int i = 0; i < 3; i++) {
      refresh();
    }
    shell(
        "git add node_modules/a; echo edited | tee node_modules/a dist/c; echo {} > package.json");
    refresh();
    assertThat(textOf(deleted("node_modules/a"))).isEqualTo("edited\n");
    assertThat(deleted("node_modules/b").isOutput()).isTrue();
    assertThat(textOf(deleted("dist/c"))).isEqualTo("edited\n");
  }

  @Test
  void aRepositoryInsideOutputIsNoOutput() throws Exception {
    shell(
        "mkdir -p node_modules/p; cd node_modules/p; git init -q; echo a > a;"
            + COMMIT
            + "; echo b > a");
    refresh();
    assertThat(textOf(deleted("node_modules/p/a"))).isEqualTo("b\n");
  }

  @Test
  void pastTheCapTheLargestFilesAreNamed() throws Exception {
    shadow = new Shadow(store, 1_000);
    shell("for n in 100 700 300; do head -c $n /dev/zero > f$n; done");
    assertThat(refresh()).containsOnlyKeys(workspace + "/f700");
    assertThat(refresh()).containsOnlyKeys(workspace + "/f700");
    shell("rm f300");
    assertThat(refresh()).isEmpty();
  }

  @Test
  void aDamagedShadowIsMadeAnew() throws Exception {
    shell("echo a > a; echo b > b");
    refresh();
    shell("cd ../shadow; head -c $(($(wc -c < index) - 9)) index > cut; mv cut index; rm *.copy");
    assertThat(shadow.isCurrent()).isFalse();
    shadow = new Shadow(store);
    refresh();
    shadow = new Shadow(store);
    assertThat(textOf(deleted("a")) + textOf(deleted("b"))).isEqualTo("a\nb\n");
  }
}
