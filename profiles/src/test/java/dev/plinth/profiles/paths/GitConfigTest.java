package dev.plinth.profiles.paths;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real git is the oracle. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "its paths are those of POSIX")
class GitConfigTest {
  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF[Core]\r\n\tHooksPath = My Hooks \r\n",
        "[core] hooksPath = \"a # b\" c ; comment\n",
        "[core]\nhookspath = a\\\r\nb\\t\\\"\\\\\nflag\nempty =\nlast = x\\",
        "[core \"Sub.Section\"]\nhookspath = x\n[Old.Style]\nkey = y",
        "[includeIf \"gitdir:a]b;c#\\\"d\\e\"]path=x\n",
        "# objectFormat = sha256\n[a][b]\nc = \"\" d\nc = = e",
        "[a]\nb = \"open\nc = d",
        "[a]\nb = \\q",
        "[a]\nb ; comment",
        "[a b]\nc = d",
        "[a\n]",
        "[]\n",
        "[a]\n1b = c",
      })
  void aFileHoldsWhatGitLists(String text) throws Exception {
    assertReadAsByGit(text);
  }

  @Test
  void soDoesARandomOne() throws Exception {
    String[] pieces = {
      "[a]",
      "[B \"c\"]",
      "\n",
      "\r\n",
      "\nk=",
      "\nKey = ",
      "v",
      " ",
      "\"",
      "\"q\"",
      "\\\n",
      "\\n",
      "#",
      ";",
      "=",
      "]"
    };
    Random random = new Random(1);
    for (int round = 0; round < 150; round++) {
      StringBuilder text = new StringBuilder("[s]\nk=");
      random.ints(8, 0, pieces.length).forEach(at -> text.append(pieces[at]));
      assertReadAsByGit(text.toString());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"~", "~/a b", "~//a", "~root", "~root/a", "%(prefix)/a", "%(prefix)//a", "a/~/b"})
  void aPathMeansWhatItMeansToGit(String value) throws Exception {
    Path prefix = Path.of(git("--exec-path").strip()).resolve("../..").normalize();
    String expanded = git("-c", "a.b=" + value, "config", "--type=path", "a.b").strip();
    assertThat(GitPaths.expand(value, home, home, () -> List.of(prefix)))
        .containsExactly(home.resolve(expanded));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "No", "off", "00", "0x0", "0k", "TRUE", "on", "2", "-1", "1k"})
  void aSwitchIsOnWhenItIsForGit(String value) throws Exception {
    assertThat(new GitConfig.Entry("a.b", value).isTrue() + "\n")
        .isEqualTo(git("-c", "a.b=" + value, "config", "--type=bool", "a.b"));
  }

  private void assertReadAsByGit(String text) throws Exception {
    Files.writeString(home.resolve("config"), text);
    String listed = git("config", "--file", "config", "--list", "-z");
    GitConfig config = GitConfig.parse(text);
    assertThat(config.wellFormed()).as(text).isEqualTo(listed != null);
    if (listed != null) {
      assertThat(config.entries())
          .as(text)
          .isEqualTo(
              Stream.of(listed.split("\0")).map(it -> GitConfig.Entry.of(it, "\n")).toList());
    }
  }

  private @Nullable String git(String... arguments) throws Exception {
    List<String> argv = new ArrayList<>(List.of("git"));
    argv.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(argv).directory(home.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().put("HOME", home.toString());
    Process git;
    try {
      git = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    } catch (IOException e) {
      return abort("git is not installed");
    }
    String output = OsText.decode(git.getInputStream().readAllBytes());
    return git.waitFor() == 0 ? output : null;
  }
}
