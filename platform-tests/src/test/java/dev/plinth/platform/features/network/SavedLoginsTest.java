package dev.plinth.platform.features.network;

import static dev.plinth.platform.features.network.TokenServer.TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.UpstreamProxy;
import java.net.URLEncoder;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Private installs work with the logins in the person's own settings, once the host is allowed. */
@DisabledOnOs(OS.WINDOWS)
@Tag("once")
class SavedLoginsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String POM =
      "<project><modelVersion>4.0.0</modelVersion>%s<groupId>demo</groupId><artifactId>%s</artifactId>"
          + "<version>1</version><packaging>pom</packaging></project>";

  private static TokenServer server;
  private static UpstreamProxy upstream;

  private Folder project;

  @BeforeAll
  static void start() throws Exception {
    Folder site = HOME.folder().in("site");
    server = new TokenServer(site);
    site.write("package/package.json", "{\"name\": \"demo\", \"version\": \"1.0.0\"}");
    site.write(
        "npm/demo",
        """
        {"name": "demo", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "demo",
         "version": "1.0.0", "dist": {"tarball": "https://api.test/demo.tgz"}}}}""");
    site.write("demo-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1\n");
    site.write("demo-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n");
    site.write("simple/demo/index.html", "<a href='/demo-1-py3-none-any.whl'>demo</a>");
    site.write("maven/demo/parent/1/parent-1.pom", POM.formatted("", "parent"));
    site.bare(
        "tar czf demo.tgz package; python3 -m zipfile -c demo-1-py3-none-any.whl demo-1.dist-info");
    upstream = new UpstreamProxy(server.plainPort(), server.securePort());
  }

  @AfterAll
  static void stop() throws Exception {
    Home.closeAll(upstream, server);
  }

  @BeforeEach
  void newProject() {
    HOME.folder().bare("rm -f .npmrc .config/pip/pip.conf .m2/settings.xml");
    project = upstream.behind(HOME.newProject());
  }

  @Test
  void npmInstalls() {
    HOME.folder()
        .write(
            ".npmrc",
            "registry=https://api.test/npm/\r\n//api.test/npm/:_authToken=%s\r\ncafile=%s\r\n"
                .formatted(TOKEN, server.certificate()));
    project.write("package.json", "{}");
    succeeds("npm install --no-update-notifier demo; cat ~/.npmrc");
    assertThat(project.has("node_modules/demo/package.json")).isTrue();
  }

  @Test
  void pipDownloads() {
    HOME.folder()
        .write(
            ".config/pip/pip.conf",
            "[global]\nindex-url = https://me:%s@api.test/simple\ncert = %s\n"
                .formatted(URLEncoder.encode(TOKEN, UTF_8), server.certificate()));
    succeeds(
        "python3 -m pip download --disable-pip-version-check demo; cat ~/.config/pip/pip.conf");
    assertThat(project.has("demo-1-py3-none-any.whl")).isTrue();
  }

  @Test
  void mavenResolves() {
    HOME.folder()
        .write(
            ".m2/settings.xml",
            """
            <settings>
              <servers><server><id>own</id><username>me</username><password>%s</password></server></servers>
              <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>https://api.test/maven</url></mirror></mirrors>
            </settings>"""
                .formatted(TOKEN));
    project = project.with("SSL_CERT_FILE", server.certificate());
    project.write("none.xml", "<settings/>");
    project.write(
        "pom.xml",
        POM.formatted(
            "<parent><groupId>demo</groupId><artifactId>parent</artifactId><version>1</version></parent>",
            "child"));
    succeeds(
        "mvn -B -gs none.xml -s ~/.m2/settings.xml -Dmaven.repo.local=local validate; cat ~/.m2/settings.xml");
    assertThat(project.has("local/demo/parent/1/parent-1.pom")).isTrue();
  }

  @Test
  void settingsThatCommandsCanWriteSendNoVariableAnywhere() {
    Path own = project.write("own.npmrc", "//api.test/:_authToken=${NPM_TOKEN}\n");
    project =
        project
            .with("NPM_TOKEN", TOKEN)
            .with("SSL_CERT_FILE", server.certificate())
            .with("NPM_CONFIG_USERCONFIG", own.toString());
    assertThat(succeeds("curl -s https://api.test/hello.txt")).isEqualTo("who?\n");
    HOME.folder().write(".npmrc", project.read("own.npmrc"));
    assertThat(succeeds("curl -s https://api.test/hello.txt")).isEqualTo("hello\n");
  }

  private String succeeds(String script) {
    Result result =
        project.contained(
            "set -e\n" + script, "--profile", HOME.profile("[network]\nallow = ['api.test']"));
    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.toString()).doesNotContain("0f9e8d7c6b5a");
    return result.out();
  }
}
