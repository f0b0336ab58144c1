package dev.plinth.profiles.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.floor.Act;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "making symbolic links needs a privilege")
class FileRulesTest extends ScopeFixture {
  @ParameterizedTest
  @CsvSource({
    ".m2/repository/a, allowed",
    ".m2/settings.xml, outside",
    ".gradle/init.d/a, outside",
    ".cargo/.package-cache, allowed",
    ".cargo/bin/a, outside",
    ".cargo/config.toml, outside",
    "go/pkg/mod/a, allowed",
    "go/bin/a, outside",
    ".npm/a, allowed",
    ".npmrc, outside"
  })
  void cachesAreWritableButNotConfigOrPrograms(String name, String rule) {
    assertThat(creating("~/" + name)).isEqualTo(rule);
  }

  @Test
  void cachesMoveWithTheirSettingsButNeverOverAHome() throws IOException {
    environment.putAll(
        Map.of("GOCACHE", path("~/gc").toString(), "PIP_CACHE_DIR", home.toString()));
    write(
        "~/.m2/settings.xml",
        "<settings><localRepository>${user.home}/mr</localRepository></settings>");
    assertThat(creating("~/gc/a")).isEqualTo("allowed");
    assertThat(creating("~/mr/a")).isEqualTo("allowed");
    assertThat(creating("~/a")).isEqualTo("outside");
  }

  @Test
  void aRootCanBeMadeButNotSwapped() {
    assertThat(verdict("~/.cache", Act.MAKE_DIRECTORY)).isEqualTo("allowed");
    assertThat(verdict("~/.cache/other", Act.MAKE_DIRECTORY)).isEqualTo("outside");
    assertThat(verdict("~/.cache/uv", Act.REPLACE)).isEqualTo("floor.root");
    assertThat(verdict("~/project", Act.REMOVE)).isEqualTo("floor.root");
  }

  @Test
  void aLinkInTheWorkspaceWidensNoGrant() throws IOException {
    profile("filesystem.write = ['out']");
    link("out", "~/elsewhere");
    assertThat(creating("~/elsewhere/a")).isEqualTo("outside");
  }

  @Test
  void pnpmIsToldItsStoreOnlyWhereItIsUsed() throws IOException {
    assertThat(scope().environment(Map.of(), null)).doesNotContainKey("npm_config_store_dir");
    write("pnpm-lock.yaml", "");
    assertThat(creating(scope().environment(Map.of(), null).get("npm_config_store_dir") + "/a"))
        .isEqualTo("allowed");
  }

  @Test
  void variantsChangeOneCallOnly() {
    String file = path("~/notes/a").toString();
    assertThat(rule(scope().granting(List.of("~")).judgeWrite(file, Act.CREATE)))
        .isEqualTo("allowed");
    assertThat(rule(scope().judgeWrite(file, Act.CREATE))).isEqualTo("outside");
    assertThat(rule(scope().readOnly().judgeWrite(path("a").toString(), Act.CREATE)))
        .isEqualTo("read-only");
    assertThat(scope().readOnly().layout().writable()).isEmpty();
    assertThat(scope().readOnly().layout().caches()).isEmpty();
  }

  @Test
  void lendingOpensBuiltInSecretsAndNothingThatAProfileHides() throws IOException {
    profile("[filesystem]\nhide = ['~/.aws/prod']\nunhide = ['~/.ssh/known_hosts']");
    write("~/.ssh/known_hosts", "");
    Path key = write("~/.ssh/id", "");
    assertThat(reading("~/.ssh/known_hosts")).isEqualTo("allowed");
    assertThat(reading("~/.ssh/id")).isEqualTo("secret");
    assertThat(scope().layout().hidden())
        .contains(key.toString())
        .doesNotContain(path("~/.ssh").toString());

    FileRules lent = scope().lending(List.of("~"));
    assertThat(lent.judgeRead(path("~/.aws/credentials").toString())).isNull();
    assertThat(lent.judgeRead(path("~/.aws/prod").toString())).isNotNull();
    assertThat(lent.judgeRead(path("~/.plinth/ledger/a").toString())).isNotNull();
    assertThat(reading("~/.plinth/scratch/s/a")).isEqualTo("allowed");
  }

  @Test
  void aSettingsFileIsReplacedOnlyWhileItHoldsASecret() throws IOException {
    write("~/.npmrc", "registry=https://mirror.example.com/\n");
    assertThat(scope().layout().substitutes()).doesNotContainKey(path("~/.npmrc").toString());
    write("~/.npmrc", "registry=https://mirror.example.com/\n_authToken=abc\n");
    assertThat(scope().layout().substitutes())
        .containsEntry(path("~/.npmrc").toString(), "registry=https://mirror.example.com/\n");
    assertThat(reading("~/.npmrc")).isEqualTo("secret");
  }

  @Test
  void strictLimitsReadsAndHasItsOwnCaches() {
    flag = "strict";
    assertThat(reading("~/notes")).isEqualTo("unreadable");
    assertThat(reading("/usr/lib/a")).isEqualTo("allowed");
    assertThat(reading("api/.env")).isEqualTo("secret");
    assertThat(reading(".env.example")).isEqualTo("allowed");
    assertThat(creating("~/.npm/a")).isEqualTo("outside");
    assertThat(creating(scope().environment(Map.of(), null).get("npm_config_cache")))
        .isEqualTo("allowed");
  }

  @Test
  void instructionFilesCountOutsidePackagesAndThroughLinks() throws IOException {
    link("CLAUDE.md", "docs/agents.txt");
    assertThat(
            Stream.of(
                    "AGENTS.md",
                    "CLAUDE.md",
                    "docs/agents.txt",
                    "sub/AGENTS.md",
                    "node_modules/p/AGENTS.md")
                .map(name -> scope().isRootInstructionFile(path(name).toString())))
        .containsExactly(true, true, true, true, false);
  }
}
