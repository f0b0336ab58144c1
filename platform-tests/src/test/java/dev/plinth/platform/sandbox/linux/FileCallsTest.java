package dev.plinth.platform.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Seeded random sequences of every trapped file call. {@code -Dplinth.seed} picks others. */
@NeedsBroker
class FileCallsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final int SEED = Integer.getInteger("plinth.seed", 1);
  private static final int CALLS = 20_000;

  @BeforeAll
  static void installTheGenerator() {
    HOME.folder().install("file_calls.py");
  }

  @Test
  void theBrokerGivesTheKernelsOwnErrorsAndTree() {
    String replay = "python3 ~/file_calls.py replay " + SEED + " " + CALLS;
    // Names of one length, since a link's text is part of the tree.
    HOME.folder().bare("mkdir without plinthd");
    List<String> bare = HOME.folder().in("without").bare(replay).lines().toList();
    Result result = HOME.folder().in("plinthd").contained(replay);
    List<String> contained = result.out().lines().toList();

    assertThat(bare.stream().filter(line -> line.endsWith(" ok"))).hasSizeGreaterThan(CALLS / 10);
    for (int line = 0; line < Math.min(bare.size(), contained.size()); line++) {
      assertThat(contained.get(line)).as("line %d", line + 1).isEqualTo(bare.get(line));
    }
    assertThat(result.err()).isEmpty();
    assertThat(contained).hasSameSizeAs(bare);
  }

  @Test
  void noSequenceChangesTheFloorEvenWithRacingThreads() {
    Folder project = HOME.newProject();
    project.bare(
        "mkdir .claude; echo {} > .claude/config; ln .git/config alias; ln -s .git/hooks to-hooks; git init -q nested");
    List<String> floor = List.of(".git", ".claude", ".plinth", ".hg", "../.bashrc");
    String inodes = "find .git .claude ../.bashrc -printf '%p %i %n %m %U %T@ %C@\\n' | sort";
    List<Map<String, String>> before = floor.stream().map(project::snapshot).toList();
    String inodesBefore = project.bare(inodes);

    Result result =
        project.contained(
            "python3 ~/file_calls.py race "
                + SEED
                + " 5000 .git .git/config .claude .plinth .hg alias to-hooks .bashrc",
            "--mode",
            "yolo");

    assertThat(result.out()).as("%s", result).matches("15000 \\d{3,}\n");
    assertThat(floor.stream().map(project::snapshot).toList()).isEqualTo(before);
    assertThat(project.bare(inodes)).isEqualTo(inodesBefore);
    assertThat(project.bare("chmod -R u+rwX .; find . -name .git -o -name .hg").lines()).hasSize(2);
  }
}
