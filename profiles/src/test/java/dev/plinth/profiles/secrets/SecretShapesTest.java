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

/** In the tables, ¶ stands for a line's end. */
class SecretShapesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '`',
      value = {
        "SSHPASS§x§",
        "DBPASS§x§",
        "dbpwd§x§",
        "OTEL_EXPORTER_OTLP_HEADERS§api-key=x§",
        "ANTHROPIC_CUSTOM_HEADERS§Authorization: Bearer x§",
        "BUNDLE_GEMS__EXAMPLE__COM§me:x§",
        "SENTRY_DSN§https://0123456789abcdef0123456789abcdef@example.com/1§",
        "REDIS_CACHE_KEY§aB3dEfGhIjKlMnOpQrStUvWxYz012345=§",
        "SECRET_CACHE_KEY§a§",
        "CACHE_KEY§linux-a1§linux-a1",
        "SONAR_PROJECT_KEY§app§app",
        "KERNEL_HEADERS§/usr/include§/usr/include",
        "PROXY_BYPASS§localhost§localhost",
        "USE_TOKEN§false§false",
        "PWD§/a/token=b§/a/token=b",
        "PATH§/opt/token:/usr/bin§/opt/token:/usr/bin",
        "IMAGE§app:1@sha256:12ab§app:1@sha256:12ab",
        "MESSAGE§Fix token: it expired§Fix token: it expired",
        "REDIS_URL§redis://:x@cache:6379/2§redis://cache:6379/2",
        "JDBC_URL§jdbc:mysql://db/app?password=x&ssl=1§jdbc:mysql://db/app?password=&ssl=1",
        "DB_DSN§me:x@tcp(db:3306)/app§tcp(db:3306)/app",
        "DB_CONNECTION_STRING§Server=db;Pwd=x;Database=app§Server=db;Pwd=;Database=app",
        "MAVEN_OPTS§-Xmx1g -Dhttp.proxyPassword=x§-Xmx1g -Dhttp.proxyPassword="
      })
  void aVariableLosesItsSecretAndNoMore(String name, String value, String passed) {
    assertThat(filter().apply(Map.of(name, value), null).get(name)).isEqualTo(passed);
  }

  @Test
  void credentialsForAGrantedLoopbackPortPass() {
    EnvironmentFilter filter =
        filter(
            ProfileText.setting(Key.HOSTS, "localhost:5432", ""),
            ProfileText.setting(Key.HOSTS, "db.example.com", ""));
    Map<String, String> client =
        Map.of(
            "GRANTED", "postgres://a:b@127.0.0.1/test",
            "OTHER_PORT", "postgres://a:b@localhost:5433/test",
            "REMOTE", "postgres://a:b@db.example.com/test",
            "REDIRECTED", "postgres://a:b@localhost/test?host=db.example.com",
            "HTTP_PROXY", "http://a:b@localhost:5432",
            "PGHOST", "localhost",
            "PGPASSWORD", "b",
            "DB_PASSWORD", "b",
            "SSH_AUTH_SOCK", "/a");
    RemovedVariables removed = filter.removed(client, null);
    assertThat(removed.names())
        .containsExactly(
            "DB_PASSWORD", "HTTP_PROXY", "OTHER_PORT", "REDIRECTED", "REMOTE", "SSH_AUTH_SOCK");
    assertThat(removed.hint().orElseThrow())
        .contains("DB_PASSWORD", "environment.pass")
        .doesNotContain("SSH_AUTH_SOCK", "a:b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '`',
      value = {
        "true mysql -u root -pSECRET app§true mysql -u root -p*** app",
        "sh -c '/usr/bin/mysqldump -pSECRET'; mkdir -pv a§sh -c '/usr/bin/mysqldump -p***'; mkdir -pv a",
        "mysql -e 'select 1; select 2' -p'a b'§mysql -e 'select 1; select 2' -p***",
        "mysql -p app§mysql -p app",
        "sshpass -p SECRET ssh -p 22 a§sshpass -p *** ssh -p 22 a",
        "redis-cli -p 6379 -a SECRET§redis-cli -p 6379 -a ***",
        "docker login -u me -p SECRET§docker login -u me -p ***",
        "docker login --password-stdin example.com§docker login --password-stdin example.com",
        "docker run -p 80:80 mysql§docker run -p 80:80 mysql",
        "keytool -storepass SECRET -list§keytool -storepass *** -list",
        "curl -ume:SECRET a§curl -ume:*** a",
        "aws configure set aws_secret_access_key SECRET§aws configure set aws_secret_access_key ***",
        "npm config set //a/:_authToken SECRET§npm config set //a/:_authToken ***",
        "so `mysql -pSECRET` is unknown§so `mysql -p***` is unknown",
        "git push -u origin a:b§git push -u origin a:b",
        "alter user a identified by 'SECRET'§alter user a identified by '***'"
      })
  void masksPasswordsAmongArguments(String text, String masked) {
    assertThat(Secrets.mask(text)).isEqualTo(masked);
  }

  @Test
  void textAroundJsonDoesNotShieldASecret() {
    String text = "```json\n{\n\"headers\": {\"Own\": \"SECRET\"}}\n```\n";
    assertThat(SettingsFiles.withoutSecrets(text, name -> true).orElseThrow())
        .doesNotContain("SECRET");
  }

  @Test
  void aPromptHidesNoCommandAndNoHost() {
    assertThat(Secrets.maskForApproval("mysql -pSECRET")).isEqualTo("mysql -p***");
    for (String text : List.of("eval TOKEN='a; rm -r b'", "curl https://a.test#:b@example.com")) {
      assertThat(Secrets.maskForApproval(text)).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '`',
      value = {
        "[http]¶ extraHeader = X-Own: SECRET¶ EXTRAHEADER = SECRET¶ eXtRaHeAdEr=SECRET¶a=1§[http]¶a=1",
        "[http \"https://a/\"] extraHeader = X: SECRET¶a=1§[http \"https://a/\"]¶a=1",
        "[http]¶ extraHeader = \"X: \\¶ SECRET\"¶a=1§[http]¶a=1",
        "[sendemail]¶ smtppass = SECRET¶a=1§[sendemail]¶a=1",
        "[credential]¶ helper = \"!f() { echo password=SECRET; }; f\"¶a=1§[credential]¶a=1",
        "[credential]¶ helper = \"!f() { \\¶ echo password=SECRET; }\"¶§[credential]¶ helper = \"!f() { echo password=; }\"¶",
        "jvmargs=-Xmx1g -Dhttp.proxyPassword=SECRET -Da=1¶§jvmargs=-Xmx1g -Dhttp.proxyPassword= -Da=1¶",
        "jvmargs=-Xmx1g \\¶  -Dhttp.proxyPassword=SECRET¶a=1§jvmargs=-Xmx1g -Dhttp.proxyPassword=¶a=1",
        "index-url = https://SECRET@m.example.com/s§index-url = https://m.example.com/s",
        "---¶BUNDLE_GEMS__EXAMPLE__COM: \"me:SECRET\"¶BUNDLE_JOBS: \"4\"§---¶BUNDLE_JOBS: \"4\"",
        "user = \"me:SECRET\"¶-u me:SECRET¶header = \"X-Own: SECRET\"¶silent§silent",
        "-H \"Authorization: Bearer SECRET\"¶§-H \"Authorization: Bearer \"¶",
        "args = [\"--api-key\", \"SECRET\"]¶env = { \"A_TOKEN\" = \"SECRET\" }§args = [\"--api-key\", \"\"]¶env = { \"A_TOKEN\" = \"\" }",
        "http_headers = { Own = \"SECRET\" }¶a=1§a=1",
        "{\"env\": {\"A_TOKEN\": \"S\\\"T\", \"B\": \"1\"},¶\"headers\": {\"Own\": \"SECRET\"}, \"args\": [\"--token\", \"SECRET\", \"a\"]}§{\"env\": {\"A_TOKEN\": \"\", \"B\": \"1\"},¶\"headers\": {\"Own\": \"\"}, \"args\": [\"--token\", \"\", \"a\"]}",
        "{\"allow\": [\"Bash(tool --token \\\"SECRET\\\")\"]}§{\"allow\": [\"Bash(tool --token \\\"\\\")\"]}",
        "<s><argLine>-Ddb.password=SECRET</argLine><add value='SECRET' key='Password'/></s>§<s><argLine>-Ddb.password=</argLine></s>"
      })
  void settingsLoseSecretsHoweverTheyAreSaved(String text, String clean) {
    for (String end : List.of("\n", "\r\n", "\r")) {
      for (String mark : List.of("", "\uFEFF")) {
        assertThat(SettingsFiles.withoutSecrets(mark + text.replace("¶", end), name -> true))
            .contains(mark + clean.replace("¶", end));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[remote \"origin\"]\n\turl = https://bob@example.com/a.git\n\tpushurl = git@example.com:a\n",
        "[branch \"fix-token\"]\n\tmerge = refs/heads/fix-token\n[user]\nsigningkey=AB12\n",
        "[color \"diff\"]\n\theader = bold\n[alias]\n\tp = push -u origin\n",
        "[credential]\n\thelper = \"!f() { echo password=$A_TOKEN; }; f\"\n"
      })
  void anOrdinaryGitConfigStaysAsItIs(String text) {
    assertThat(SettingsFiles.gitConfigWithoutSecrets(text)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '§',
      quoteCharacter = '`',
      value = {
        "if a; then¶  export A_KEY=\"SE CRET\" # mine¶fi§if a; then¶  true # mine¶fi",
        "export A=1 A_TOKEN='it'\\''s' B=2§export A=1 A_TOKEN=${A_TOKEN-} B=2",
        "A_TOKEN=SECRET; export A_TOKEN§A_TOKEN=${A_TOKEN-}; export A_TOKEN",
        "declare -x A_KEY='SE¶CRET'¶a§true¶a",
        ": \"${A_TOKEN:=SECRET}\" ${B:=kept}§: \"${A_TOKEN:=}\" ${B:=kept}",
        "export A_TOKEN=\"$PREFIX-SECRET\"§true",
        "export A_KEY=SE\\¶CRET¶a§true¶a",
        "export A_KEY=\"${A_KEY:-SECRET}\"§true",
        "# don't: export A_KEY='SECRET'§# don't: export A_KEY=${A_KEY-}",
        "alias a='A_TOKEN=SECRET b'¶alias c='d'§alias a='A_TOKEN=${A_TOKEN-} b'¶alias c='d'",
        "alias a='mysql -pSECRET b'§alias a='mysql -premoved b'",
        "export URL=\"postgres://a:SECRET@db/app\"§export URL=\"postgres://db/app\"",
        "set -gx A_TOKEN SECRET¶setenv B_TOKEN \"SECRET\"¶§true¶true¶",
        "a; and set --export A_TOKEN 'SECRET'§a; and set --export A_TOKEN \"\"",
        "$env:A_TOKEN = 'SECRET'§$env:A_TOKEN = \"\"",
        "export PASSED_TOKEN=kept-value A_KEY=SECRET§export PASSED_TOKEN=kept-value A_KEY=${A_KEY-}"
      })
  void startupFilesLoseSecretsAndStayScripts(String text, String clean) {
    EnvironmentFilter filter = filter(ProfileText.setting(Key.PASS_VARIABLES, "PASSED_*", ""));
    for (String end : List.of("\n", "\r\n")) {
      for (String mark : List.of("", "\uFEFF")) {
        assertThat(new StartupFile(mark + text.replace("¶", end), filter).withoutSecrets())
            .contains(mark + clean.replace("¶", end));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "export A_TOKEN=$(pass show a) B_TOKEN=\"$A_TOKEN\" PATH=~/token:$PATH\n",
        "read -p \"Password: \" pw; echo \"my TOKEN=\" | grep 'TOKEN=' ; local pass=1\n",
        "eval pat1='${a%%(b)}'; compadd -U ${(M)kept:#a}; a --with-creds=no; date -u +%H:%M\n",
        "a='B=\nPassEnvironment='\nb='c'\n",
        "export SSH_KEY=~/.ssh/id\nexport PASSWORD_STORE_CLIP_TIME=30\nexport FZF_KEY='^T'\n",
        "export SSH_AUTH_SOCK=/a; set -o vi; bindkey -e\n"
      })
  void anOrdinaryStartupFileStaysAsItIs(String text) {
    assertThat(new StartupFile(text, filter()).withoutSecrets()).isEmpty();
  }

  @Test
  void findsTheFilesThatAStartupFileReads() {
    StartupFile script =
        new StartupFile(
            """
            [ -f ~/.a ] && . ~/.a
            source "$HOME/.b"
            # source ~/.unused
            for file in ~/.{c,d} ~/.e/*.sh; do source "$file"; done
            export A_TOKEN="$(cat ~/.f)" B=$(cat ~/.plain)
            """,
            filter());
    assertThat(script.sourced()).containsExactly("~/.a", "$HOME/.b", "~/.c", "~/.d", "~/.e/*.sh");
    assertThat(script.secretSources()).containsExactly("~/.f");
  }

  @Test
  void aDiffShowsWhichValuesChangedAndNoneOfThem() {
    DiffMask variables = new DiffMask(".env.local");
    assertThat(variables.apply("A=one\r\n\r\nexport B=\"two\r\ndGhy==\"\r\nC=\r\n"))
        .isEqualTo("A=***1\r\n\r\nexport B=***2\r\n***3\r\nC=\r\n");
    assertThat(variables.apply("A=four\nD=one")).isEqualTo("A=***4\nD=***1");
    assertThat(new DiffMask(".envrc").apply("export A_KEY=one; make"))
        .isEqualTo("export A_KEY=***1; make");
    assertThat(new DiffMask("a.py").apply("f(token=b, c='ghp_" + "a".repeat(36) + "')"))
        .isEqualTo("f(token=b, c='***1')");
    assertThat(new DiffMask(".env.example").apply("A=one")).isEqualTo("A=one");
    assertThat(new DiffMask("server.key").coversAll()).isTrue();
  }

  private static EnvironmentFilter filter(Setting... settings) {
    return new EnvironmentFilter(new Profile("test", List.of(settings), List.of(), List.of()));
  }
}
