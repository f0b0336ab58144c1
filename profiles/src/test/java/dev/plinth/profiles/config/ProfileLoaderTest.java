package dev.plinth.profiles.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProfileLoaderTest {
  private static final String USER = ".plinth/config.toml";
  private static final String PROJECT = "project/.plinth/config.toml";

  @TempDir Path home;
  private ProfileLoader loader;
  private Surroundings where;

  @BeforeEach
  void makeProject() throws IOException {
    loader = new ProfileLoader(home.resolve("policy.toml"));
    where = new Surroundings(home, Files.createDirectory(home.resolve("project")), Map.of());
  }

  @Test
  void listsAddUpAndTheLastValueCounts() throws IOException {
    write(USER, "mode = 'auto'\nlinux.tier = 'landlock'\nrules.deny = ['sh(a)']");
    write(
        ".plinth/profiles/base.toml",
        "extends = 'default'\nmode = 'yolo'\n[rules]\ndeny = [\n'sh(b)']");
    write("p.toml", "extends = ['base', 'strict']\nmode = 'read-only'\nlimits.memory = '1.5GiB'");
    Profile profile = load("p.toml");
    assertThat(profile.mode()).isEqualTo(Mode.PLAN);
    assertThat(profile.linuxTier()).isEqualTo("landlock");
    assertThat(profile.privateCaches()).isTrue();
    assertThat(profile.memoryBytes()).isEqualTo(3L << 29);
    assertThat(profile.texts(Key.DENY)).containsExactly("sh(a)", "sh(b)");
    assertThat(profile.settings(Key.DENY).get(1).source()).endsWith("base.toml:5");
  }

  @Test
  void thePolicyIsACeilingForWhatThePersonAddsLater() throws IOException {
    write(
        "policy.toml",
        "filesystem.write = ['~/data']\nnetwork.listen = ['3000-3010']\nenvironment.pass = []");
    assertThat(loader.permits(where, ProfileText.setting(Key.WRITE, "~/data/a", ""))).isTrue();
    assertThat(loader.permits(where, ProfileText.setting(Key.WRITE, "~/database", ""))).isFalse();
    assertThat(loader.permits(where, ProfileText.setting(Key.LISTEN, "3001-3002", ""))).isTrue();
    assertThat(loader.permits(where, ProfileText.setting(Key.LISTEN, "3010-3011", ""))).isFalse();
    assertThat(loader.permits(where, ProfileText.setting(Key.PASS_VARIABLES, "A", ""))).isFalse();
  }

  @Test
  void rangesStandInsAndTheNotifierSurviveBeingShown() throws IOException {
    write(
        USER,
        "network.listen = [80, '90-92']\napproval.notify = ['a', 'b c']\n[environment.set]\nA = 'x=\"y'\nB = ''");
    write(PROJECT, "environment.set = { PATH = '.' }");
    write("p.toml", "approval.notify = ['other']\nenvironment.set.B = 'later'");
    write(USER, ProfileText.withSources(load("p.toml")));

    Profile profile = load(null);
    assertThat(profile.listen()).containsExactly(80, 90, 91, 92);
    assertThat(profile.notifier()).containsExactly("a", "b c");
    assertThat(profile.setVariables()).isEqualTo(Map.of("A", "x=\"y", "B", "later"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "# only a comment",
        "\uFEFF# mine\r\n[filesystem] # why\r\nwrite = ['~/a'] # why\r\n",
        "[filesystem]\nwrite = [\n  '~/a', # why\n  # '~/old',\n]\n[network]\nlisten = []",
        "filesystem.hide = ['a'] # why\nnetwork = { listen = [1] }\n[rules]\n"
      })
  void savingAddsEntriesOnceAndKeepsComments(String text) throws IOException {
    List<Setting> entries =
        List.of(
            ProfileText.setting(Key.WRITE, "~/b \"é\"", ""),
            ProfileText.setting(Key.LISTEN, "80", ""));
    String saved = ProfileEdit.adding(text, USER, entries);
    write(USER, saved);

    assertThat(load(null).texts(Key.WRITE)).endsWith("~/b \"é\"");
    assertThat(load(null).listen()).contains(80);
    assertThat(commentsOf(saved)).isEqualTo(commentsOf(text));
    assertThat(saved.replace("\r\n", "").contains("\n")).isNotEqualTo(text.contains("\r\n"));
    assertThat(ProfileEdit.adding(saved, USER, entries)).isEqualTo(saved);
  }

  private static List<String> commentsOf(String text) {
    return text.lines()
        .filter(line -> line.contains("#"))
        .map(line -> line.substring(line.indexOf('#')))
        .toList();
  }

  @Test
  void aLinkedWorktreeSharesTrustForTheSameSettings() throws IOException {
    String settings = "network.allow = ['example.com']";
    write(PROJECT, settings);
    loader.trust(where);
    write("linked/.plinth/config.toml", settings);
    write("linked/.git", "gitdir: ../project/.git/worktrees/linked\n");
    where = new Surroundings(home, home.resolve("linked"), Map.of());
    assertThat(load(null).hosts()).isEmpty();

    write("project/.git/worktrees/linked/gitdir", home.resolve("linked/.git") + "\n");
    assertThat(load(null).hosts()).containsExactly("example.com");

    write("linked/.plinth/config.toml", "network.allow = ['*']");
    assertThat(load(null).hosts()).isEmpty();
  }

  @Test
  void isKeptUntilAFileChanges() throws IOException {
    write(USER, "mode = 'auto'");
    assertThat(load(null)).isSameAs(load(null));
    write(USER, "mode = 'plan'");
    assertThat(load(null).mode()).isEqualTo(Mode.PLAN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "[filesystem];wirte = []|p.toml:2: unknown key filesystem.wirte. Did you mean filesystem.write?",
        "[limits];mode = 'ask'|Did you mean mode, above the first table?",
        "timeout = '1s'|Did you mean limits.timeout?",
        "[netwrok]|Did you mean [network]?",
        "Mode = 'ask'|Did you mean mode?",
        "mode = 'fullauto'|Did you mean \"full-auto\"?",
        "rules.deny = 'sh(a)'|expected a list",
        ";rules.deny = ['bash(a)']|p.toml:2: rules.deny:",
        "network.listen = [70000]|from 1 to 65535",
        "limits.timeout = '0s'|not a duration",
        "limits.memory = '4 gigs'|not a size",
        "filesystem.write = ['~/a/*']|no wildcards",
        "filesystem.hide = ['~/$USER/a']|first part of a path",
        "version = 2;novelty = 1|Upgrade Plinth",
        "mode = |p.toml:1: not valid TOML",
        "extends = 'strcit'|Did you mean \"strict\"?",
        "extends = 'gone.toml'|no such file",
        "extends = 'p.toml'|goes in a circle"
      })
  void namesTheCauseOfAnError(String lines, String message) throws IOException {
    write("p.toml", lines.replace(';', '\n'));
    assertThatThrownBy(() -> load("p.toml"))
        .isInstanceOf(PlinthException.class)
        .hasMessageContaining(message);
  }

  @Test
  void refusesWhatIsTooDeepTooLargeOrNotText() throws IOException {
    for (int i = 0; i < 10; i++) {
      write(i + ".toml", "extends = '" + (i + 1) + ".toml'");
    }
    assertThatThrownBy(() -> load("0.toml")).hasMessageContaining("8 deep");
    write("p.toml", "a = " + "[".repeat(100_000));
    assertThatThrownBy(() -> load("p.toml")).isInstanceOf(PlinthException.class);
    write("p.toml", "#".repeat(300_000));
    assertThatThrownBy(() -> load("p.toml")).hasMessageContaining("256 KiB");
    Files.writeString(home.resolve("p.toml"), "mode = 'ask'", StandardCharsets.UTF_16);
    assertThatThrownBy(() -> load("p.toml")).hasMessageContaining("UTF-8");
  }

  @Test
  void whatShowPrintsLoadsAgainAlsoWithBomAndCrlf() throws IOException {
    write(
        "p.toml",
        "extends = ['strict', 'ci']\nfilesystem.write = ['~/données/日本 \"x\"']\nnetwork.listen = [80]");
    Profile first = load("p.toml");
    write("q.toml", "\uFEFF" + ProfileText.withSources(first).replace("\n", "\r\n"));
    assertThat(load("q.toml").texts(Key.WRITE))
        .isEqualTo(first.texts(Key.WRITE))
        .contains("~/données/日本 \"x\"");
    assertThat(load("q.toml").listen()).containsExactly(80);
  }

  @Test
  void aProjectOnlyTightensUntilThatContentIsTrusted() throws IOException {
    write(USER, "unattended = true\nlimits.timeout = '1m'");
    write("project/more.toml", "network.allow = ['example.com']");
    write(
        PROJECT,
        """
        extends = '../more.toml'
        mode = 'yolo'
        unattended = false
        rules.deny = ['sh(a)']
        limits = { timeout = '1h', processes = 9 }
        linux.tier = 'mounts'
        approval.preapproved = ['npm publish']
        """);
    Profile untrusted = load(null);
    assertThat(untrusted.mode()).isEqualTo(Mode.ASK);
    assertThat(untrusted.unattended()).isTrue();
    assertThat(untrusted.hosts()).isEmpty();
    assertThat(untrusted.timeout()).contains(Duration.ofMinutes(1));
    assertThat(untrusted.processes()).isEqualTo(9);
    assertThat(untrusted.texts(Key.DENY)).containsExactly("sh(a)");
    assertThat(untrusted.notices()).anyMatch(notice -> notice.contains("plinth profile trust"));

    loader.trust(where);
    assertThat(load(null).hosts()).containsExactly("example.com");
    assertThat(load(null).linuxTier()).isEqualTo("auto");
    assertThat(load(null).preapproved()).isEmpty();

    write("project/more.toml", "network.allow = ['example.org']");
    assertThat(load(null).hosts()).isEmpty();
  }

  @Test
  void aProjectCannotWidenReadsOrExtendAFileOutsideIt() throws IOException {
    write(PROJECT, "filesystem.read = ['/']");
    assertThat(load("strict").texts(Key.READ)).isNotEmpty().doesNotContain("/");
    write("other.toml", "");
    write(PROJECT, "extends = '~/other.toml'");
    assertThatThrownBy(() -> load(null)).hasMessageContaining("must lie in the project");
  }

  @Test
  void thePolicyCapsEveryLayerAndGrantsNothing() throws IOException {
    write(
        "policy.toml",
        """
        mode = 'auto'
        tools.disabled = ['fetch']
        wsl.interop = false
        network.allow = ['*.example.com']
        filesystem.write = []
        limits.timeout = '10m'
        """);
    assertThat(load(null).mode()).isEqualTo(Mode.ASK);
    assertThat(load(null).hosts()).isEmpty();

    write(
        "p.toml",
        """
        mode = 'yolo'
        wsl.interop = true
        network.allow = ['a.example.com', 'example.org']
        filesystem.write = ['~/a']
        limits.timeout = '1m'
        """);
    Profile profile = load("p.toml");
    assertThat(profile.mode()).isEqualTo(Mode.AUTO);
    assertThat(profile.cap(Mode.ASKS_FIRST)).isEqualTo(Mode.AUTO_EDIT);
    assertThat(profile.disabledTools()).containsExactly(Tool.FETCH);
    assertThat(profile.wslInterop()).isFalse();
    assertThat(profile.hosts()).containsExactly("a.example.com");
    assertThat(profile.texts(Key.WRITE)).isEmpty();
    assertThat(profile.timeout()).contains(Duration.ofMinutes(1));
    assertThat(profile.timeout(Duration.ofHours(1))).contains(Duration.ofMinutes(10));
  }

  @Test
  void aPolicyThatCannotBeReadStopsEverything() throws IOException {
    Files.createDirectory(home.resolve("policy.toml"));
    assertThatThrownBy(() -> load(null)).hasMessageContaining("cannot read");
  }

  private Profile load(String flag) {
    return loader.load(where, flag, home);
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(home.resolve(name).getParent());
    Files.writeString(home.resolve(name), text);
  }
}
