package dev.plinth.profiles.floor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.files.ScopeFixture;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigVettingTest extends ScopeFixture {
  private static final String OLD = "[core]\npager = less\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [branch "a"]    | remote = origin     | true
      [remote "a"]    | url = ../a          | true
      [submodule "a"] | update = rebase     | true
      [USER]          | Name = A            | true
      [branch "a"]    | mergeOptions = -s x | false
      [remote "a"]    | uploadpack = x      | false
      [submodule "a"] | update = !x         | false
      [core]          | hooksPath = x       | false
      [core]          | fsmonitor = x       | false
      [core]          | pager = x           | false
      [include]       | path = x            | false
      [alias]         | a = !x              | false
      [user           | name = A            | false
      """)
  void onlyKeysThatRunNothingMayBeAdded(String section, String line, boolean vetted)
      throws IOException {
    assertThat(isVetted(OLD + section + "\n" + line + "\n", false)).isEqualTo(vetted);
  }

  @Test
  void removingAnotherKeyOrChangingAKeptRemoteIsRefused() throws IOException {
    assertThat(isVetted("", false)).isFalse();
    assertThat(isVetted(OLD + "[remote \"a\"]\nurl = ../a\n", true)).isFalse();
  }

  @Test
  void aDraftThatCannotBeReadIsRefused() throws IOException {
    assertThat(ConfigVetting.isVetted(write("old", OLD), path("missing"), false)).isFalse();
  }

  private boolean isVetted(String draft, boolean keepsRemotes) throws IOException {
    return ConfigVetting.isVetted(write("old", OLD), write("draft", draft), keepsRemotes);
  }
}
