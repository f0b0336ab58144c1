package dev.plinth.platform.features.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import dev.plinth.platform.support.UpstreamProxy;
import dev.plinth.platform.support.WebServer;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real tools fetch over TLS from an allowed host. They are told whom to trust, and no more. */
@DisabledOnOs(OS.WINDOWS)
class ProxyClientsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String STORE_PASSWORD = "changeit";
  private static final String FETCH =
      """
      public class Fetch {
        public static void main(String[] arguments) throws Exception {
          var uri = java.net.URI.create(arguments[0]);
          uri.toURL().openStream().transferTo(System.out);
          System.out.print(java.net.http.HttpClient.newHttpClient().send(
              java.net.http.HttpRequest.newBuilder(uri).build(),
              java.net.http.HttpResponse.BodyHandlers.ofString()).body());
        }
      }
      """;
  private static final String POM =
      "<project><modelVersion>4.0.0</modelVersion>%s<groupId>demo</groupId><artifactId>%s</artifactId>"
          + "<version>1</version><packaging>pom</packaging>%s</project>";

  private static WebServer plain;
  private static WebServer secure;
  private static UpstreamProxy upstream;
  private static String profile;
  private static String certificate;
  private static String javaTrust;

  private Folder project;

  @BeforeAll
  static void startServers() throws Exception {
    Folder site = HOME.folder().in("site");
    site.write("hello.txt", "hello\n");
    site.write("package/package.json", "{\"name\": \"demo\", \"version\": \"1.0.0\"}");
    site.write(
        "demo",
        """
        {"name": "demo", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "demo",
         "version": "1.0.0", "dist": {"tarball": "https://repo.test/demo.tgz"}}}}""");
    site.write("demo-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1\n");
    site.write("demo-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n");
    site.write("maven/demo/parent/1/parent-1.pom", POM.formatted("", "parent", ""));
    site.bare(
        """
        tar czf demo.tgz package
        python3 -m zipfile -c demo-1-py3-none-any.whl demo-1.dist-info
        git clone -q --bare %s demo.git && git -C demo.git update-server-info
        store='-keystore site.p12 -storepass %s -alias site'
        keytool -genkeypair $store -keyalg EC -dname CN=repo.test -ext san=dns:repo.test
        keytool -exportcert $store -rfc -file site.pem
        """
            .formatted(HOME.newProject().path(), STORE_PASSWORD));
    Path store = site.path().resolve("site.p12");
    certificate = site.path().resolve("site.pem").toString();
    javaTrust =
        "-Djavax.net.ssl.trustStore=%s -Djavax.net.ssl.trustStorePassword=%s"
            .formatted(store, STORE_PASSWORD);

    char[] password = STORE_PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(store.toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    plain = WebServer.plain(site.path());
    secure = WebServer.secure(site.path(), tls);
    upstream = new UpstreamProxy(plain.port(), secure.port());
    profile =
        HOME.profile(
            """
            [rules]
            deny = ["fetch(denied.repo.test)"]
            [network]
            allow = ["repo.test", "*.repo.test"]
            """);
  }

  @AfterAll
  static void stopServers() throws Exception {
    Home.closeAll(upstream, plain, secure);
  }

  @BeforeEach
  void newProject() {
    project = upstream.behind(HOME.newProject());
  }

  @Test
  void curlWorksOverHttpConnectAndSocks() {
    Result result =
        succeeds(
            """
            curl -sf http://repo.test/hello.txt http://WWW.repo.test./hello.txt
            curl -sf --cacert %s https://repo.test/hello.txt
            curl -sf --socks5-hostname "${ALL_PROXY#http://}" http://repo.test/hello.txt
            """
                .formatted(certificate));
    assertThat(result.out()).isEqualTo("hello\n".repeat(4));
    assertThat(result.err()).isEmpty();
  }

  @Test
  void gitWorks() {
    project.bare("git config --global http.sslCAInfo " + certificate);
    succeeds("git ls-remote https://repo.test/demo.git; git clone -q https://repo.test/demo.git");
    assertThat(project.read("demo/tracked.txt")).isEqualTo("one\n");
  }

  @Test
  void npmWorks() {
    project.write("package.json", "{}");
    succeeds(
        "npm install --no-audit --registry https://repo.test --cafile " + certificate + " demo");
    assertThat(project.has("node_modules/demo/package.json")).isTrue();
  }

  @Test
  void pipWorks() {
    succeeds(
        "python3 -m pip download --no-index --cert %s https://repo.test/demo-1-py3-none-any.whl"
            .formatted(certificate));
    assertThat(project.has("demo-1-py3-none-any.whl")).isTrue();
  }

  @Test
  @Tag("once")
  void mavenWorks() {
    project.write(
        "pom.xml",
        POM.formatted(
            "<parent><groupId>demo</groupId><artifactId>parent</artifactId><version>1</version></parent>",
            "child",
            "<repositories><repository><id>central</id><url>https://repo.test/maven</url></repository></repositories>"));
    project.write("settings.xml", "<settings/>");
    succeeds(
        "MAVEN_OPTS='%s' mvn -B -gs settings.xml -s settings.xml -Dmaven.repo.local=local validate"
            .formatted(javaTrust));
    assertThat(project.has("local/demo/parent/1/parent-1.pom")).isTrue();
  }

  @Test
  @Tag("once")
  void gradleWorks() {
    project.write(
        "build.gradle",
        """
        repositories { maven { url = 'https://repo.test/maven' } }
        configurations { wanted }
        dependencies { wanted 'demo:parent:1@pom' }
        task fetch { doLast { println configurations.wanted.singleFile.name } }
        """);
    assertThat(succeeds("gradle --no-daemon -q -g gradle-home " + javaTrust + " fetch").out())
        .contains("parent-1.pom");
  }

  @Test
  void plainJavaWorks() {
    project.write("Fetch.java", FETCH);
    assertThat(succeeds("java " + javaTrust + " Fetch.java https://repo.test/hello.txt").out())
        .isEqualTo("hello\nhello\n");
  }

  @Test
  void javaPrintsNothingMoreWhereNoHostCanBeReached() {
    assertThat(project.contained("java -version"))
        .isEqualTo(project.exec(List.of("java", "-version")));
  }

  @Test
  void theCommandNeverSeesTheUpstreamLogin() {
    assertThat(succeeds("env").out())
        .contains("HTTPS_PROXY=")
        .doesNotContain(UpstreamProxy.PASSWORD);
  }

  @Test
  void aHostThatIsNotAllowedIsRefusedAndReported() {
    Result result =
        project.contained(
            "curl -s http://other.test/; curl -s https://other.test/; curl -s http://denied.repo.test/",
            "--profile",
            profile);
    assertThat(result.out()).contains("Plinth refused other.test:80", "denied.repo.test:80");
    assertThat(result.err()).contains("other.test:80", "other.test:443", "network.allow");
    assertThat(upstream.requests()).noneMatch(line -> line.matches(".*(other|denied).*"));
  }

  @Test
  void planModeHasNoNetwork() {
    Result result =
        project.contained(
            "curl -sf http://plan.repo.test/", "--profile", profile, "--mode", "plan");
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("plan.repo.test:80", "network.read-only");
    assertThat(upstream.requests()).noneMatch(line -> line.contains("plan"));
  }

  @Test
  void aNewHostPromptsOnceWhileItsConnectionsWait() {
    project.write(
        "fetch.sh",
        """
        for n in 1 2 3; do curl -sf http://new.test/hello.txt >got-$n & done; wait
        curl -sf http://unwanted.test/hello.txt || echo "status $?"
        """);
    try (Terminal terminal =
        Terminal.plinth(project, "run", "--mode", "full-auto", "--", "bash", "fetch.sh")) {
      terminal.await("new.test").await("> ");
      assertThat(upstream.requests()).noneMatch(line -> line.contains("new.test"));
      terminal.type("y").await("unwanted.test").await("> ").type("n").await("status 22");
      assertThat(terminal.exitStatus()).isZero();
      assertThat(terminal.output().split("Plinth asks", -1)).hasSize(3);
    }
    assertThat(project.bare("cat got-*")).isEqualTo("hello\n".repeat(3));
    assertThat(upstream.requests()).noneMatch(line -> line.contains("unwanted"));
  }

  @Test
  void anApprovalOpensAHostToThatCallAlone() {
    String post = "curl -sf -X POST http://lent.test/hello.txt";
    String approving = HOME.profile("[approval]\npreapproved = ['" + post + "']");
    String session =
        project
            .plinth("session", "start", "--mode", "full-auto", "--profile", approving)
            .out()
            .strip();
    assertThat(project.plinth("run", "--session", session, "-c", post).out()).isEqualTo("hello\n");
    assertThat(project.contained(post, "--session", session).err()).contains("lent.test:80");
    assertThat(upstream.requests()).filteredOn(line -> line.contains("lent.test")).hasSize(1);
  }

  @Test
  @NeedsBroker
  void aBackgroundJobKeepsItsProxyAndAnotherCallCannotUseIt() {
    String session =
        project
            .plinth("session", "start", "--mode", "full-auto", "--profile", profile)
            .out()
            .strip();
    project.contained(
        """
        echo $http_proxy >proxy
        fetch() { curl -sf http://repo.test/hello.txt; }
        fetch >early
        (until [ -e go ]; do sleep 0.05; done; fetch >part; mv part late) >/dev/null 2>&1 &
        """,
        "--session",
        session);

    Result borrower =
        project.contained(
            "curl -sf -x $(cat proxy) http://borrow.repo.test/",
            "--session",
            session,
            "--mode",
            "plan");
    assertThat(borrower.status()).as("curl could not connect").isEqualTo(7);
    assertThat(upstream.requests()).noneMatch(line -> line.contains("borrow"));
    project.write("go", "");
    Folder.eventually("the job has fetched", () -> project.has("late"));
    assertThat(project.read("late")).isEqualTo("hello\n");
  }

  private Result succeeds(String script) {
    Result result = project.contained("set -e\n" + script, "--profile", profile);
    assertThat(result.status()).as("%s", result).isZero();
    return result;
  }
}
