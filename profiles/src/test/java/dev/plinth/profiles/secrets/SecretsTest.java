package dev.plinth.profiles.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.config.ProfileText;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SERVICE_API_KEY",
        "GITHUB_TOKEN",
        "PGPASSWORD",
        "MYSQL_PWD",
        "AWS_ACCESS_KEY_ID",
        "npm_config__auth",
        "ORG_GRADLE_PROJECT_signingPassword",
        "SECRET_KEY_BASE",
        "SSH_AUTH_SOCK",
        "api_key_2"
      })
  void removesSecretLookingVariables(String name) {
    assertThat(filter(Map.of(name, "x"), null)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PWD",
        "OLDPWD",
        "PATH",
        "NODE_ENV",
        "GIT_AUTHOR_NAME",
        "TOKENIZERS_PARALLELISM",
        "MAX_TOKENS",
        "KEYBOARD",
        "XAUTHORITY",
        "GIT_CONFIG_KEY_0",
        "PLINTH_SESSION"
      })
  void keepsOrdinaryVariables(String name) {
    assertThat(filter(Map.of(name, "x"), null)).containsEntry(name, "x");
  }

  @Test
  void aUrlLosesOnlyItsCredentials() {
    assertThat(
            filter(
                Map.of(
                    "PIP_INDEX_URL",
                    "https://u:p@ss@example.com/s",
                    "DATABASE_URL",
                    "postgres://u:p@db/x",
                    "REMOTE",
                    "ssh://git@example.com/a",
                    "X",
                    "ghp_" + "a".repeat(36)),
                null))
        .isEqualTo(
            Map.of(
                "DATABASE_URL",
                "postgres://db/x",
                "PIP_INDEX_URL",
                "https://example.com/s",
                "REMOTE",
                "ssh://git@example.com/a"));
  }

  @Test
  void lendsOnlyToApprovedCallsAndRemovalWins() {
    Map<String, String> client =
        Map.of("A_TOKEN", "1", "B_TOKEN", "2", "C_TOKEN", "3", "D_TOKEN", "4");
    Setting[] settings = {
      ProfileText.setting(Key.PASS_VARIABLES, "A_*", ""),
      ProfileText.setting(Key.LEND_VARIABLES, "B_TOKEN", ""),
      ProfileText.setting(Key.REMOVE_VARIABLES, "D_TOKEN", "")
    };
    assertThat(filter(client, null, settings)).containsOnlyKeys("A_TOKEN");
    assertThat(filter(client, List.of("C_TOKEN", "D_TOKEN"), settings))
        .containsOnlyKeys("A_TOKEN", "B_TOKEN", "C_TOKEN");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "API_TOKEN=abc make|API_TOKEN=*** make",
        "tool --password 'a b' --name c|tool --password *** --name c",
        "curl -H 'Authorization: Bearer abc' -u me:pw https://u:p@example.com/?token=x&a=1|curl -H 'Authorization: Bearer ***' -u me:*** https://***@example.com/?token=***&a=1",
        "TOKEN=$(rm -r x) make|TOKEN=$(rm -r x) make",
        "docker run -u 1000:1000 a && git log --author=me|docker run -u 1000:1000 a && git log --author=me"
      })
  void masksValuesAndKeepsTheCommand(String text, String masked) {
    assertThat(Secrets.mask(text)).isEqualTo(masked);
  }

  @Test
  void masksTheClientsSecretsWhereverTheyAppear() {
    assertThat(
            Secrets.mask("echo hunter22 linux1", Map.of("DB_PASSWORD", "hunter22", "OS", "linux1")))
        .isEqualTo("echo *** linux1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "registry=https://m.example.com/¶//m.example.com:8443/a/:_authToken=SECRET¶always-auth=true¶|registry=https://m.example.com/¶always-auth=true¶",
        "_auth = SECRET¶;//a/:_password=SECRET¶a=1|a=1",
        "//a/:_authToken=${NPM_TOKEN}¶a=1|a=1",
        "[global]¶extra-index-url =¶  https://u:SECRET@m.example.com/s|[global]¶extra-index-url =¶  https://m.example.com/s",
        "signing.password=SEC\\¶RET¶org.gradle.caching=true|org.gradle.caching=true",
        "npmRegistryServer: a¶npmAuthToken: >-¶  SECRET¶npmAlwaysAuth: true|npmRegistryServer: a¶npmAlwaysAuth: true",
        "a = { index = 'i', token = 'SECRET' }|a = { index = 'i', token = \"\" }",
        "[http]¶  extraheader = AUTHORIZATION: basic SECRET¶[user]¶  signingkey = AB12|[http]¶[user]¶  signingkey = AB12",
        "<s><id>a</id><password><![CDATA[SE<CRET]]></password><a.token>SECRET</a.token></s>|<s><id>a</id></s>"
      })
  void takesTokensOutOfSettingsInEitherLineEnding(String text, String clean) {
    for (String end : List.of("\n", "\r\n")) {
      assertThat(SettingsFiles.withoutSecrets(text.replace("¶", end), name -> true))
          .contains(clean.replace("¶", end));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[credential]\n\thelper = store\n[url \"ssh://git@example.com/\"]\n",
        "# put your token here\nregistry=a\n",
        "<s><password>${env.PW}</password></s>"
      })
  void leavesSettingsWithNoSecretAlone(String text) {
    assertThat(SettingsFiles.withoutSecrets(text, name -> true)).isEmpty();
  }

  private static Map<String, String> filter(
      Map<String, String> client, List<String> lent, Setting... settings) {
    return new EnvironmentFilter(new Profile("test", List.of(settings), List.of(), List.of()))
        .apply(client, lent);
  }
}
