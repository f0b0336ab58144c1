package dev.plinth.supervisor.sandbox.macos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.TrustedProgram;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.sandbox.NetworkRules.Openings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
class SeatbeltPolicyTest {
  private static final String TEMP = SessionFolder.PREFIX + "1/tmp";
  private static final String GATE = SessionFolder.PREFIX + "1/gate-1";
  private static final String HOSTILE = "x\")) (allow default) ;\\";
  private static final Openings CLOSED = new Openings(Set.of(), Set.of(), List.of());

  private static final String PROFILE =
      """
      [filesystem]
      write = ["~/granted", "~/.config", "~/.bashrc", "~/granted/.git/in"]
      floor = [".envrc", "a+b (c)[d]$", "ci/deploy.sh", "caf\u00e9"]
      hide = ["*.pem", "~/granted/private", "secret?"]
      """;

  private static final List<String> NAMES =
      List.of(
          "src",
          "a",
          "a",
          "b.txt",
          ".git",
          ".GIT",
          ".gIt",
          ".github",
          ".gitignore",
          "x.git",
          "agit",
          ".hg",
          ".\u017fvn",
          ".jj",
          ".Sl",
          ".envrc",
          ".ENVRC",
          "a+b (c)[d]$",
          "aab (c)d",
          "ci",
          "CI",
          "deploy.sh",
          "caf\u00e9",
          "CAFE\u0301",
          "cafe",
          "k.pem",
          "K.PEM",
          "kpem",
          "secret1",
          "private",
          ".claude",
          ".Claude",
          ".plinth",
          ".mcp.json",
          ".bashrc",
          ".z\u017fhrc",
          ".pro\ufb01le",
          ".config",
          "fish",
          "git",
          "config",
          ".ssh",
          ".aws",
          ".m2",
          "repository",
          ".npm",
          "granted",
          HOSTILE,
          "line\nbreak",
          ".git\n",
          "\u202e",
          "\udcff",
          ".*");

  private Path base;
  private Path home;
  private List<String> readOnly = List.of();
  private Path workspace;
  private @Nullable Set<Integer> hostPorts;

  @BeforeEach
  void makeHome(@TempDir Path temp) throws IOException {
    base = temp.toRealPath();
  }

  @ParameterizedTest
  @CsvSource({
    "project, default",
    "., default",
    ".claude/worktrees/one, default",
    "secret1/k.pem/w, strict"
  })
  void agreesWithTheJavaRulesOnRandomPaths(String place, String parent) throws IOException {
    FileRules scope = scope(place, "extends = \"" + parent + "\"\n" + PROFILE);
    Evaluator policy = evaluate(scope, CLOSED);
    List<String> starts = new ArrayList<>(List.of(OsText.of(home), "/usr/lib"));
    starts.addAll(Collections.nCopies(12, OsText.of(workspace)));
    starts.addAll(Collections.nCopies(4, OsText.of(home) + "/granted"));
    starts.addAll(scope.layout().caches().stream().limit(3).toList());
    starts.add(OsText.of(home) + "/.config");
    Random random = new Random(7);
    int allowed = 0;
    int rounds = 2500;
    for (int round = 0; round < rounds; round++) {
      String path = starts.get(random.nextInt(starts.size()));
      for (int depth = random.nextInt(3); depth >= 0; depth--) {
        path += "/" + NAMES.get(random.nextInt(NAMES.size()));
      }
      boolean writes = policy.allows("file-write-data", path);
      allowed += writes ? 1 : 0;
      // The policy hides names in every root, and the Java rules in the workspace alone.
      boolean stricter =
          scope.zoneOf(path) != Zone.WORKSPACE
              && Pattern.compile("(?i)\\.pem|secret1|/\\.env").matcher(path).find();
      agree(path, writes, scope.judgeWrite(path, Act.MODIFY), stricter);
      agree(
          path,
          policy.allows("file-write-create", path, "SYMLINK"),
          scope.judgeWrite(path, Act.REPLACE),
          stricter);
      agree(
          path,
          policy.allows("file-write-unlink", path),
          scope.judgeWrite(path, Act.MOVE_AWAY),
          stricter);
      agree(path, policy.allows("file-read-data", path), scope.judgeRead(path), stricter);
    }
    assertThat(allowed).isBetween(rounds / 10, rounds * 9 / 10);
  }

  private static void agree(
      String path, boolean allowed, @Nullable Denial denial, boolean mayBeStricter) {
    if (allowed || !mayBeStricter) {
      assertThat(allowed).as("%s: %s", SafeText.line(path), denial).isEqualTo(denial == null);
    }
  }

  @Test
  void everyFloorPathIsClosedAndItsAncestorsStay() throws IOException {
    FileRules scope = scope(".", PROFILE);
    Evaluator policy = evaluate(scope, CLOSED);
    for (String path : scope.layout().floorPaths().keySet()) {
      assertThat(policy.allows("file-write-data", path + "/below")).as(path).isFalse();
      for (Path at = OsText.path(path); at != null; at = at.getParent()) {
        assertThat(policy.allows("file-write-unlink", OsText.of(at))).as("%s", at).isFalse();
        assertThat(policy.allows("file-write-create", OsText.of(at))).as("%s", at).isFalse();
      }
    }
    assertThat(policy.allows("file-write-create", OsText.of(home) + "/.config/other")).isTrue();
  }

  @Test
  void settingsAreClosedAtAnyDepthOutsidePackages() throws IOException {
    Evaluator policy = evaluate(scope("project", ""), CLOSED);
    Predicate<String> writes = name -> policy.allows("file-write-create", workspace + "/" + name);
    assertThat(
            List.of(
                "a/.Claude/s",
                "a/b/.mcp.json",
                "a/.vscode",
                "a/.vscode/TASKS.json",
                "vendor/.codex",
                "a/.opencode/node_modules/p/index.js",
                "node_modules/p/.git"))
        .noneMatch(writes);
    assertThat(List.of("a/.vscode/settings.json", "node_modules/p/.claude/s", "vendor/p/.vscode"))
        .allMatch(writes);
  }

  @Test
  void aReadOnlyCommandChangesOnlyItsOwnTemp() throws IOException {
    Evaluator policy = evaluate(scope("project", "").readOnly(), CLOSED);
    assertThat(policy.allows("file-write-create", TEMP + "/repository/.git")).isTrue();
    assertThat(policy.allows("file-write-create", OsText.of(workspace) + "/a")).isFalse();
    assertThat(policy.allows("file-write-unlink", GATE)).isFalse();
    assertThat(policy.allows("file-read-data", SessionFolder.PREFIX + "2/tmp/a")).isFalse();
    assertThat(policy.allows("file-read-data", OsText.of(home) + "/.plinth/scratch/s/git"))
        .isTrue();
    assertThat(policy.allows("file-read-data", OsText.of(home) + "/.plinth/ledger")).isFalse();
  }

  @Test
  void onlyTheOpeningsAndTheOwnTerminalAreReached() throws IOException {
    Evaluator policy =
        evaluate(
            scope("project", ""),
            new Openings(Set.of(4000), Set.of(3000), List.of("/run/" + HOSTILE)));
    assertThat(List.of("localhost:4000", "localhost:3000", GATE, TEMP + "/s", "/run/" + HOSTILE))
        .allMatch(target -> policy.allows("network-outbound", target));
    assertThat(
            List.of("localhost:22", "192.0.2.1:4000", GATE + "0", "/private/var/run/mDNSResponder"))
        .noneMatch(target -> policy.allows("network-outbound", target));
    assertThat(policy.allows("network-bind", "localhost:3000")).isTrue();
    assertThat(policy.allows("network-bind", "localhost:4000")).isFalse();
    assertThat(policy.allows("file-ioctl", "/dev/ttys004")).isTrue();
    assertThat(policy.allows("file-read-data", "/dev/ttys001")).isFalse();
    assertThat(List.of("lsopen", "appleevent-send", "job-creation", "file-mount", "signal"))
        .noneMatch(operation -> policy.allows(operation, "any"));
    assertThat(policy.allows("mach-lookup", "com.apple.SecurityServer")).isFalse();
    assertThat(policy.allows("sysctl-read", "kern.procargs2")).isFalse();
  }

  @Test
  void otherProcessesClonesAndTheKeychainAreClosed() throws IOException {
    FileRules scope = scope("project", "");
    Evaluator policy = evaluate(scope, CLOSED);
    assertThat(policy.allows("process-info-pidinfo", "other")).isFalse();
    assertThat(policy.allows("file-clone", home + "/.config", "DIRECTORY")).isFalse();
    assertThat(policy.allows("sysctl-read", "kern.sysv.semmni")).isTrue();
    assertThat(policy.allows("mach-lookup", "com.apple.FSEvents")).isTrue();
    assertThat(policy.allows("file-write-create", workspace + "/a/HEAD")).isFalse();
    assertThat(policy.allows("file-write-create", workspace + "/a/HEAD", "DIRECTORY")).isTrue();

    String cache = SessionFolder.toolsBeside(TEMP) + "/xcrun_db";
    Evaluator helper = evaluate(scope.with(new TrustedProgram(List.of())), CLOSED);
    assertThat(helper.allows("mach-lookup", "com.apple.SecurityServer")).isTrue();
    assertThat(List.of(policy, helper))
        .allMatch(each -> each.allows("file-read-data", cache))
        .noneMatch(each -> each.allows("file-write-data", cache));
  }

  @Test
  void hereDocumentsAreAllThatCanBeWrittenInTmp() throws IOException {
    Evaluator policy = evaluate(scope("project", "").readOnly(), CLOSED);
    assertThat(policy.allows("file-write-data", "/private/tmp", "DIRECTORY")).isTrue();
    assertThat(policy.allows("file-write-create", "/private/tmp/sh-thd-12")).isTrue();
    assertThat(policy.allows("file-write-create", "/private/tmp/sh-thd-12", "SYMLINK")).isFalse();
    assertThat(List.of("/private/tmp/a", "/private/var/tmp/sh-thd-12"))
        .noneMatch(path -> policy.allows("file-write-data", path));
  }

  @Test
  void freePortsAreOpenAndThoseInUseAreNot() throws IOException {
    hostPorts = Set.of(5432, 4000);
    Evaluator policy =
        evaluate(scope("project", ""), new Openings(Set.of(4000), Set.of(), List.of()));
    assertThat(List.of("localhost:50123", "localhost:4000"))
        .allMatch(target -> policy.allows("network-outbound", target));
    assertThat(List.of("localhost:5432", "udp localhost:53", "192.0.2.1:50123"))
        .noneMatch(target -> policy.allows("network-outbound", target));
    assertThat(List.of("localhost:0", "udp localhost:0"))
        .allMatch(target -> policy.allows("network-bind", target));
    assertThat(List.of("localhost:5432", "localhost:4000"))
        .noneMatch(target -> policy.allows("network-bind", target));
  }

  @Test
  void transcriptsDoNotLengthenThePolicy() throws IOException {
    scope(".", "");
    Path own =
        Files.createDirectories(
            home.resolve(".claude/projects/" + OsText.of(home).replaceAll("[^A-Za-z0-9]", "-")));
    Files.createFile(own.resolve("first.jsonl"));
    Files.createDirectory(own.resolve("first"));
    int before = text(scope(".", ""), CLOSED).length();
    for (int i = 0; i < 50; i++) {
      Files.createFile(own.resolve(i + ".jsonl"));
      Files.createDirectory(own.resolve("session-" + i));
    }
    String policy = text(scope(".", ""), CLOSED);
    assertThat(policy.length()).isLessThan(before + 1000);
    Evaluator judged = new Evaluator(policy);
    assertThat(judged.allows("file-read-data", own + "/later.jsonl")).isFalse();
    assertThat(judged.allows("file-read-data", own + "/later/subagents/a.json")).isFalse();
    assertThat(judged.allows("file-write-data", own + "/first.jsonl")).isFalse();
    assertThat(judged.allows("file-read-data", own + "/first/tool-results/a.jsonl")).isTrue();
    String grant = "[filesystem]\nread = ['/', '~/" + home.relativize(own) + "/session-1']";
    Evaluator granted = evaluate(scope(".", grant), CLOSED);
    assertThat(granted.allows("file-read-data", own + "/session-1/subagents/a.jsonl")).isFalse();
  }

  @Test
  void whatHoldsANestedRepositoryOrAHardLinkStaysInPlace() throws IOException {
    scope("project", "");
    Files.createDirectories(workspace.resolve("a/b/.git"));
    Files.createDirectories(workspace.resolve("c"));
    Path key = Files.createFile(Files.createDirectory(home.resolve(".ssh")).resolve("key"));
    Files.createLink(workspace.resolve("c/key"), key);
    Files.createLink(workspace.resolve("rc"), Files.createFile(home.resolve(".bashrc")));
    Evaluator policy = evaluate(scope("project", ""), CLOSED);
    assertThat(List.of("a", "a/b", "c", "rc"))
        .noneMatch(name -> policy.allows("file-write-unlink", workspace + "/" + name));
    assertThat(policy.allows("file-write-unlink", workspace + "/a/other")).isTrue();
    assertThat(policy.allows("file-read-data", workspace + "/c/key")).isFalse();
    assertThat(policy.allows("file-read-data", workspace + "/rc")).isTrue();
    assertThat(policy.allows("file-write-data", workspace + "/rc")).isFalse();
  }

  @Test
  void whatUndoCannotKeepIsReadOnlyAndStaysInPlace() throws IOException {
    FileRules rules = scope("project", "");
    readOnly = List.of(workspace + "/data/huge");
    Evaluator policy = evaluate(rules, CLOSED);
    assertThat(List.of("data", "data/huge", "data/huge/inner"))
        .noneMatch(name -> policy.allows("file-write-unlink", workspace + "/" + name));
    assertThat(policy.allows("file-write-data", workspace + "/data/huge")).isFalse();
    assertThat(policy.allows("file-read-data", workspace + "/data/huge")).isTrue();
    assertThat(policy.allows("file-write-data", workspace + "/data/other")).isTrue();
  }

  @Test
  void aNameTooLongForThePolicyIsRefused() throws IOException {
    for (String name : List.of("a".repeat(255), "s".repeat(200))) {
      FileRules scope = scope("project", "[filesystem]\nfloor = [\"" + name + "\"]");
      assertThatThrownBy(() -> evaluate(scope, CLOSED))
          .isInstanceOf(PlinthException.class)
          .hasMessageContaining("too long");
    }
  }

  private FileRules scope(String place, String toml) throws IOException {
    home = Files.createDirectories(base.resolve(HOSTILE + "\n[*"));
    workspace = Files.createDirectories(home.resolve(place).normalize());
    // Two spellings of one name make the Java rules fold names, as they do on a Mac.
    Files.createDirectories(workspace.resolve(".git"));
    Files.createDirectories(workspace.resolve(".GIT"));
    Path file = Files.writeString(Files.createTempFile(base, "profile", ".toml"), toml);
    Surroundings where = new Surroundings(home, workspace, Map.of());
    return FileRules.of(
        ProfileLoader.system().load(where, OsText.of(file), home), where, home.resolve("plinth"));
  }

  private Evaluator evaluate(FileRules rules, Openings network) throws IOException {
    return new Evaluator(text(rules, network));
  }

  private String text(FileRules rules, Openings network) throws IOException {
    PolicyInputs extras =
        new PolicyInputs(
            OsText.of(workspace),
            PolicyInputs.openInNest(home),
            TEMP,
            "/dev/ttys004",
            GATE,
            hostPorts,
            FloorSurvey.of(rules).withReadOnly(readOnly),
            List.of("mark"),
            "tag");
    return SeatbeltPolicy.write(rules, network, extras);
  }
}
