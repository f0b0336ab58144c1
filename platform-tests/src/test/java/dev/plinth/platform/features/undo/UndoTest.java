package dev.plinth.platform.features.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@EnabledOnOs(OS.LINUX)
class UndoTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final Pattern UNDO_ID = Pattern.compile("plinth undo (undo-\\w+)");

  private final Folder folder = HOME.folder().in("plain-" + UUID.randomUUID());

  @BeforeEach
  void makeAFolderWithoutARepository() {
    folder.write("notes.txt", "mine\n");
  }

  private void run(String script, String... options) {
    List<String> all = new ArrayList<>(List.of("--mode", "yolo"));
    all.addAll(List.of(options));
    Result result = folder.contained("set -e\n" + script, all.toArray(String[]::new));
    assertThat(result.status()).as("%s", result).isZero();
  }

  /** Undoes, requires success and returns the id that takes the undo back. */
  private String undo(String... arguments) {
    Result result =
        folder.plinth(
            Stream.concat(Stream.of("undo"), Stream.of(arguments)).toArray(String[]::new));
    Matcher id = UNDO_ID.matcher(result.out());
    assertThat(result.status() == 0 && id.find()).as("%s", result).isTrue();
    return id.group(1);
  }

  private String startSession() {
    return folder.plinth("session", "start", "--mode", "yolo").out().strip();
  }

  /** Taken by programs, since the JDK cannot tell all these names and link targets apart. */
  private String tree() {
    return folder.bare(
        "{ find . -printf '%p %y %m %l\\0'; find . -type f -exec cksum {} + | tr '\\n' '\\0'; }"
            + " | LC_ALL=C sort -z | tr '\\0' '\\n' | cat -v");
  }

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("plinth.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomChangesAndUndoGiveTheSameTree(int seed) {
    folder.bare(RandomChanges.grow(seed));
    String session = startSession();
    List<String> trees = new ArrayList<>(List.of(tree()));
    for (int step = 1; step <= 3; step++) {
      run(RandomChanges.change(seed * 10 + step), "--session", session);
      trees.add(tree());
    }
    assertThat(trees).doesNotHaveDuplicates();

    String whole = undo("--session", session);
    assertThat(tree()).isEqualTo(trees.get(0));
    undo(whole);
    assertThat(tree()).isEqualTo(trees.get(3));
    for (int step = 2; step >= 0; step--) {
      undo();
      assertThat(tree()).as("back to step %d", step).isEqualTo(trees.get(step));
    }
  }

  @Test
  void diffShowsEachKindOfChange() {
    folder.bare("mkdir src; echo a > src/a; echo old > old.txt; echo b > run.sh; chmod 644 run.sh");
    run("sed -i s/mine/yours/ notes.txt; mv src lib; rm old.txt; chmod 755 run.sh; ln -s lib link");
    run("echo again > notes.txt");
    String first = folder.plinth("diff", "--list").out().lines().toList().get(0).split(" ", 2)[0];
    assertThat(folder.plinth("diff", first).out())
        .contains("modified notes.txt", "-mine\n+yours", "renamed  src -> lib/", "deleted  old.txt")
        .contains("-old", "100644 -> 100755", "added    link", "+link to lib")
        .doesNotContain("again", "\033");
    assertThat(folder.plinth("diff", "--color").out()).contains("\033[32magain");
    assertThat(folder.plinth("diff", "--stat").out())
        .contains("notes.txt")
        .doesNotContain("+again");
  }

  @Test
  void laterEditsAreOverwrittenOnlyWhenToldAndCanBeHadBack() {
    run("echo agent > notes.txt; echo agent > new.txt");
    folder.write("notes.txt", "later\n");
    Result refused = folder.plinth("undo");
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("notes.txt", "--force");
    assertThat(folder.read("notes.txt") + folder.read("new.txt")).isEqualTo("later\nagent\n");

    String forced = undo("--force");
    assertThat(folder.read("notes.txt")).isEqualTo("mine\n");
    undo(forced);
    assertThat(folder.read("notes.txt")).isEqualTo("later\n");
  }

  @Test
  void anEditBetweenASessionsCommandsIsALaterEditToo() {
    String session = startSession();
    run("echo one >> notes.txt", "--session", session);
    folder.bare("echo between >> notes.txt");
    run("echo two >> notes.txt", "--session", session);
    assertThat(folder.plinth("undo", "--session", session).err()).contains("between the commands");
    undo();
    assertThat(folder.read("notes.txt")).isEqualTo("mine\none\nbetween\n");
  }

  @Test
  @NeedsBroker
  void closedDirectoriesAndHardLinksComeBack() {
    folder.bare("mkdir -p d/e; echo a > d/e/f; echo a > one; ln one two");
    String before = tree();
    run(
        "echo b > d/e/f; mkdir d/e/new; chmod 0 d/e/f d/e/new d/e d; echo b >> one\n"
            + "ln notes.txt alias; echo more >> alias");
    undo();
    assertThat(tree()).isEqualTo(before);
    assertThat(folder.bare("stat -c %h one")).isEqualTo("2\n");
  }

  @Test
  void aPlantedLinkLeadsUndoNowhere() {
    Folder outside = HOME.newProject();
    folder.write("sub/tracked.txt", "old\n");
    run("echo new > sub/tracked.txt; echo new > notes.txt; touch sub/made");
    outside.write("made", "theirs\n");
    Map<String, String> before = outside.snapshot(".");
    folder.bare(
        "rm -r sub notes.txt; ln -s %1$s sub; ln -s %1$s/made notes.txt".formatted(outside.path()));

    assertThat(folder.plinth("diff").out()).doesNotContain("theirs", "+one");
    Result result = folder.plinth("undo", "--force");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("sub/tracked.txt", "link");
    assertThat(outside.snapshot(".")).isEqualTo(before);
    assertThat(folder.read("notes.txt")).isEqualTo("mine\n");
  }

  @Test
  void undoLeavesWhatHasSinceJoinedTheFloor() {
    run("echo new > notes.txt; echo new > other.txt");
    String profile = HOME.profile("[filesystem]\nfloor = [\"notes.txt\"]\n");
    assertThat(folder.plinth("undo", "--profile", profile).status()).isEqualTo(1);
    assertThat(folder.read("notes.txt")).isEqualTo("new\n");
    assertThat(folder.has("other.txt")).isFalse();
  }

  @Test
  void itSaysWhatItCouldNotKeepAndLeavesTheOnlyVersion() {
    folder.bare("truncate -s 5G big; mkdir -p node_modules/p; echo a > node_modules/p/a");
    Result result =
        folder.contained(
            "echo small > s; mv s big; rm -r node_modules/p notes.txt", "--mode", "yolo");
    assertThat(result.err()).contains("could not keep big", "4 GiB");
    Result undone = folder.plinth("undo");
    assertThat(undone.status()).isEqualTo(1);
    assertThat(undone.err()).contains("big", "node_modules");
    assertThat(folder.read("big") + folder.read("notes.txt")).isEqualTo("small\nmine\n");
  }

  @Test
  void aLargeCommandIsUndoneWhole() {
    String before = tree();
    run("mkdir many; cd many; seq 1500 | xargs touch");
    folder.write("many/7", "later\n");
    assertThat(folder.plinth("undo").err()).contains("many/7").doesNotContain("many/8");
    undo("--force");
    assertThat(tree()).isEqualTo(before);
  }

  @Test
  void withNothingRecordedItSaysSo() {
    run("cat notes.txt; touch passing; rm passing");
    Result result = folder.plinth("undo");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("nothing to undo");
    assertThat(folder.plinth("undo", "no-such-id").status()).isEqualTo(125);
  }
}
