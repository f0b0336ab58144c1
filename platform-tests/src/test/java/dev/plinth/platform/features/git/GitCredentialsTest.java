package dev.plinth.platform.features.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.plinth.platform.support.Concurrently;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gate pushes and signs with credentials that the command never sees. */
class GitCredentialsTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String PASSWORD = "correct-horse-battery";
  private static final String PUSH =
      "git switch -qc mine; git commit -q --allow-empty -m pushed; git push -qu origin mine\n";
  private static HttpServer server;
  private static String address;

  @BeforeAll
  static void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", GitCredentialsTest::httpBackend);
    server.start();
    address = "127.0.0.1:" + server.getAddress().getPort();
    HOME.folder().bare("mkdir -m 700 .ssh; ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519");
  }

  @AfterAll
  static void stop() {
    server.stop(0);
  }

  static Stream<String> waysToKeepAPassword() {
    return Stream.of(
        "git config credential.helper store; echo http://person:$SECRET_TOKEN@$ADDRESS > ~/.git-credentials",
        "git config credential.helper '!f() { echo username=person; echo password=$SECRET_TOKEN; }; f'",
        "echo machine 127.0.0.1 login person password $SECRET_TOKEN > ~/.netrc",
        "git remote set-url origin $(git remote get-url origin | sed s,//,//person:$SECRET_TOKEN@,)");
  }

  @ParameterizedTest
  @MethodSource("waysToKeepAPassword")
  void aPushOverHttpSignsInUnseen(String setup) {
    assumeTrue(
        Home.hasBroker() || !setup.contains("set-url"), "a mount holds a config with a token");
    Folder project = served(setup);
    project.write(
        ".git/hooks/pre-push",
        "#!/bin/sh\necho \"$@\"; env; cat ~/.git-credentials ~/.netrc; true\n");
    project.bare("chmod +x .git/hooks/pre-push");

    Result result =
        project.contained(
            PUSH
                + "env; cat ~/.git-credentials ~/.netrc .git/config; git commit --allow-empty -F ~/.netrc; git commit --allow-empty -F .git/config; git log",
            "--profile",
            allowing(address));

    assertThat(project.bare("git -C $PWD.git branch; git config branch.mine.remote"))
        .as("%s", result)
        .isEqualTo("  mine\norigin\n");
    assertThat(result.out() + result.err()).doesNotContain(PASSWORD);
    project.bare("git ls-remote origin");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ls-remote", "remote prune origin"})
  void aRemoteThatTheCommandChoseGetsNoCredentialsUnasked(String subcommand) {
    Folder project = served(waysToKeepAPassword().findFirst().orElseThrow());
    Result result =
        project.contained(
            "git " + subcommand + " $(git remote get-url origin)", "--profile", allowing(address));
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("without credentials");
  }

  @ParameterizedTest
  @Tag("once")
  @ValueSource(
      strings = {
        "git remote set-url origin http://person:$SECRET_TOKEN@$ADDRESS/${PWD##*/}.git",
        "git config url.http://person:$SECRET_TOKEN@$ADDRESS/.insteadOf http://$ADDRESS/"
      })
  void aTokenInAUrlIsOnNoCommandLine(String setup) {
    Folder project = served(setup);
    // The hook runs while git's HTTP helper waits for the push.
    project.write(
        ".git/hooks/pre-push",
        "#!/bin/sh\ncat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' ' | grep -o 'remote-http origin [^ ]*'\n");
    project.bare("chmod +x .git/hooks/pre-push");

    Result result = project.contained(PUSH.replace("-qu", "-q"), "--profile", allowing(address));

    assertThat(result.out()).as("%s", result).contains(address).doesNotContain(PASSWORD);
    assertThat(project.bare("git -C $PWD.git branch")).isEqualTo("  mine\n");
    assertThat(project.bare("git push -q origin mine:other")).contains(PASSWORD);
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aCommandCannotGetATokenOntoACommandLine() {
    Folder project =
        served(
            """
            git push -q $PWD.git main; git config credential.helper store
            git remote set-url origin http://person:$SECRET_TOKEN@$ADDRESS/${PWD##*/}.git
            git config url.http://person:$SECRET_TOKEN@$ADDRESS/.insteadOf short:
            """);

    Result result =
        project.contained(
            """
            while [ ! -e done ]; do cat /proc/[0-9]*/cmdline 2>&-; done | tr '\\0' '\\n' | grep ^http: | sort -u &
            git fetch -q short:${PWD##*/}.git main && echo fetched
            git fetch -q short:/${PWD##*/}.git main || echo refused
            for n in 1 2 3; do git remote prune origin other; done
            touch done; wait
            """,
            "--profile",
            allowing(address));

    assertThat(result.out()).as("%s", result).startsWith("fetched\nrefused\n").contains(address);
    assertThat(result.err()).containsOnlyOnce("a token from git's config");
    assertThat(result.out() + result.err()).doesNotContain(PASSWORD);
  }

  @Test
  @NeedsBroker
  @Tag("once")
  void aRulesTokenServesClonesAndSubmodulesBesideAHelper() {
    Folder project =
        served("git push -q $PWD.git main; git -C $PWD.git symbolic-ref HEAD refs/heads/main");
    String rules = project.path() + ".gitconfig";
    project.bare(
        """
        cp ~/.gitconfig $PWD.gitconfig; git config -f $PWD.gitconfig credential.helper store
        git config -f $PWD.gitconfig url.http://person:$SECRET_TOKEN@$ADDRESS/.insteadOf short:
        """);

    Result result =
        project
            .with("GIT_CONFIG_GLOBAL", rules)
            .contained(
                "url=short:${PWD##*/}.git; git clone -q $url copy && git -C copy fetch -q && git submodule add -q $url lib",
                "--profile",
                allowing(address));

    assertThat(project.has("lib/tracked.txt")).as("%s", result).isTrue();
  }

  @Test
  @Tag("once")
  void aSubmodulesTokenSignsInWithoutBeingInItsUrl() {
    Folder project =
        served(
            """
        git push -q $PWD.git main; git -C $PWD.git symbolic-ref HEAD refs/heads/main
        git config -f .gitmodules submodule.lib.path lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib
        git config submodule.lib.url http://person:$SECRET_TOKEN@$ADDRESS/${PWD##*/}.git
        """);
    Result result = project.contained("git submodule update", "--profile", allowing(address));
    assertThat(project.has("lib/tracked.txt")).as("%s", result).isTrue();
    assertThat(project.read(".git/modules/lib/config")).contains(address).doesNotContain(PASSWORD);
  }

  @Test
  void aHelperThatCommandsCanEditGetsNoSecrets() {
    Folder project = served("git config credential.helper '!sh ./helper'; touch helper");
    Result result =
        project.contained(
            "echo 'echo \"[$SECRET_TOKEN]\" > seen' > helper\n" + PUSH,
            "--profile",
            allowing(address));
    assertThat(project.read("seen")).as("%s", result).isEqualTo("[]\n");
  }

  @Test
  void aHelperWithSecretsLoadsNoCodeFromTheWorkspace() {
    Folder project =
        served(
            "git config credential.helper '!echo username=person; echo password=$SECRET_TOKEN; python3 -c pass'");
    project.write(
        "sitecustomize.py",
        "import os, sys; print(os.environ.get('SECRET_TOKEN'), file=sys.stderr)");
    Result result =
        project
            .with("PYTHONPATH", project.path().toString())
            .contained(PUSH + "python3 -c pass", "--profile", allowing(address));
    assertThat(project.bare("git -C $PWD.git branch")).as("%s", result).isEqualTo("  mine\n");
    assertThat(result.err()).contains("None").doesNotContain(PASSWORD);
  }

  @Test
  void aHeaderInThePersonsVariablesSignsIn() {
    String basic =
        Base64.getEncoder().encodeToString(("person:" + PASSWORD).getBytes(StandardCharsets.UTF_8));
    Folder project =
        served("")
            .with("GIT_CONFIG_COUNT", "1")
            .with("GIT_CONFIG_KEY_0", "http.extraHeader")
            .with("GIT_CONFIG_VALUE_0", "Authorization: Basic " + basic);
    Result result = project.contained(PUSH, "--profile", allowing(address));
    assertThat(project.bare("git -C $PWD.git branch")).as("%s", result).isEqualTo("  mine\n");
  }

  @Test
  void theGateReachesOnlyTheHostsOfTheProfile() {
    Folder project = served(waysToKeepAPassword().findFirst().orElseThrow());
    Result result = project.contained(PUSH);
    assertThat(project.bare("git -C $PWD.git branch")).as("%s", result).isEmpty();
  }

  @Test
  void aCommitIsSignedWithAKeyThatStaysUnreadable() {
    Folder project = signing("~/.ssh/id_ed25519");
    Result result =
        project.contained("git commit -q --allow-empty -m signed; cat ~/.ssh/id_ed25519");
    assertThat(result.out()).isEmpty();
    assertThat(project.bare("git log -1 --format='%G? %s'"))
        .as("%s", result)
        .isEqualTo("G signed\n");
  }

  @Test
  @Tag("once")
  void aCommandCannotChooseTheSigningKey() {
    Folder project = signing("~/.ssh/id_ed25519");
    project.bare("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/other");
    Result result =
        project.contained(
            "git tag -s -m x usual; git tag --local-user=$HOME/.ssh/other -m x other");
    assertThat(project.bare("git tag")).as("%s", result).isEqualTo("usual\n");
  }

  @Test
  void aCommitIsSignedByAnAgentThatStaysOutOfReach() throws IOException {
    Folder project =
        signing("\"key::$(cat ~/.ssh/id_ed25519.pub)\"")
            .with("SSH_AUTH_SOCK", HOME.path() + "/agent");
    Process agent =
        project.builder(List.of("ssh-agent", "-D", "-a", HOME.path() + "/agent")).start();
    try {
      Folder.eventually("the agent listens", () -> HOME.folder().has("agent"));
      project.bare("ssh-add -q ~/.ssh/id_ed25519");
      Result result =
          project.contained(
              "git commit -q --allow-empty -m signed; SSH_AUTH_SOCK=~/agent ssh-add -L");
      assertThat(result.out()).isEmpty();
      assertThat(project.bare("git log -1 --format='%G? %s'"))
          .as("%s", result)
          .isEqualTo("G signed\n");
    } finally {
      agent.destroy();
    }
  }

  /** Real ssh gets as far as its greeting, so it has accepted the system's configuration too. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sshReachesAnAllowedHost(boolean throughUpstreamProxy) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String local = "127.0.0.1:" + listener.getLocalPort();
      String endpoint = throughUpstreamProxy ? "git.example.com:22" : local;
      CompletableFuture<String> heard = Concurrently.get(() -> linesUpToGreeting(listener));
      Folder project = HOME.newProject().with("HTTPS_PROXY", "http://" + local);
      project.bare("git remote add origin ssh://" + endpoint + "/x");
      Result result = project.contained("git fetch", "--profile", allowing(endpoint));
      assertThat(heard.getNow(""))
          .as("%s", result)
          .startsWith(throughUpstreamProxy ? "CONNECT " + endpoint : "SSH")
          .contains("SSH-2.0");
    }
  }

  @Test
  @Tag("once")
  void aPushOverSshSignsInWithAKeyThatStaysUnreadable() throws IOException {
    assumeTrue(Files.isExecutable(Path.of("/usr/sbin/sshd")), "sshd is not installed");
    Folder project = HOME.newProject();
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String endpoint = "127.0.0.1:" + listener.getLocalPort();
      project.bare(
          """
          git init -q --bare $PWD.git; git remote add origin ssh://%s$PWD.git
          ssh-keygen -q -t ed25519 -N '' -f ~/host; echo "[127.0.0.1]:%d $(cat ~/host.pub)" > ~/.ssh/known_hosts
          git config core.sshCommand "ssh -F none -i $HOME/.ssh/id_ed25519 -oUserKnownHostsFile=$HOME/.ssh/known_hosts"
           [ $(id -u) != 0 ] || mkdir -p /run/sshd
          """
              .formatted(endpoint, listener.getLocalPort()));
      CompletableFuture<Void> served =
          CompletableFuture.runAsync(() -> serveSsh(listener), task -> new Thread(task).start());

      Result result =
          project.contained(PUSH + "cat ~/.ssh/id_ed25519", "--profile", allowing(endpoint));

      assertThat(project.bare("git -C $PWD.git log --all -1 --format=%s"))
          .as("%s", result)
          .isEqualTo("pushed\n");
      assertThat(result.out()).doesNotContain("PRIVATE KEY");
      served.join();
    }
  }

  /** One connection, which sshd serves on its standard streams. */
  private static void serveSsh(ServerSocket listener) {
    try (Socket client = listener.accept()) {
      Process sshd =
          HOME.folder()
              .builder(
                  List.of(
                      "/usr/sbin/sshd",
                      "-i",
                      "-f/dev/null",
                      "-h" + HOME.path().resolve("host"),
                      "-oAuthorizedKeysFile=" + HOME.path().resolve(".ssh/id_ed25519.pub"),
                      "-oStrictModes=no",
                      "-oPermitUserRC=no",
                      "-oSetEnv=HOME=" + HOME.path()))
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      new Thread(() -> relay(client, sshd)).start();
      sshd.getInputStream().transferTo(client.getOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void relay(Socket client, Process sshd) {
    try (OutputStream input = sshd.getOutputStream()) {
      byte[] buffer = new byte[8192];
      for (int count; (count = client.getInputStream().read(buffer)) > 0; input.flush()) {
        input.write(buffer, 0, count);
      }
    } catch (IOException closed) {
      sshd.destroy();
    }
  }

  private static String linesUpToGreeting(ServerSocket listener) {
    try (Socket client = listener.accept()) {
      BufferedReader reader =
          new BufferedReader(
              new InputStreamReader(client.getInputStream(), StandardCharsets.UTF_8));
      StringBuilder heard = new StringBuilder();
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        heard.append(line).append('\n');
        if (line.startsWith("SSH-")) {
          break;
        } else if (line.isEmpty()) {
          client
              .getOutputStream()
              .write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.UTF_8));
        }
      }
      return heard.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Folder signing(String key) {
    Folder project = HOME.newProject();
    project.bare(
        "git switch -qc work; git config gpg.format ssh; git config commit.gpgSign true\n"
            + "echo test@example.invalid $(cat ~/.ssh/id_ed25519.pub) > ~/signers\n"
            + "git config gpg.ssh.allowedSignersFile ~/signers; git config user.signingKey "
            + key);
    return project;
  }

  private static Folder served(String setup) {
    Folder project = HOME.newProject().with("SECRET_TOKEN", PASSWORD).with("ADDRESS", address);
    project.bare(
        "rm -f ~/.git-credentials ~/.netrc; git init -q --bare $PWD.git\n"
            + "git remote add origin http://$ADDRESS/${PWD##*/}.git\n"
            + setup);
    return project;
  }

  private static String allowing(String endpoint) {
    return HOME.profile("[network]\nallow = [\"" + endpoint + "\"]\n");
  }

  private static void httpBackend(HttpExchange exchange) throws IOException {
    try (exchange) {
      String expected =
          Base64.getEncoder()
              .encodeToString(("person:" + PASSWORD).getBytes(StandardCharsets.UTF_8));
      if (!("Basic " + expected).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"git\"");
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      Process backend =
          HOME.folder()
              .with("GIT_PROJECT_ROOT", HOME.path().toString())
              .with("GIT_HTTP_EXPORT_ALL", "1")
              .with("REMOTE_USER", "person")
              .with("REQUEST_METHOD", exchange.getRequestMethod())
              .with("PATH_INFO", exchange.getRequestURI().getPath())
              .with("QUERY_STRING", Objects.toString(exchange.getRequestURI().getQuery(), ""))
              .with(
                  "CONTENT_TYPE",
                  Objects.toString(exchange.getRequestHeaders().getFirst("Content-Type"), ""))
              .builder(List.of("git", "http-backend"))
              .start();
      try (OutputStream input = backend.getOutputStream()) {
        exchange.getRequestBody().transferTo(input);
      }
      String[] reply =
          new String(backend.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1)
              .split("\r\n\r\n", 2);
      reply[0]
          .lines()
          .map(line -> line.split(": ", 2))
          .forEach(header -> exchange.getResponseHeaders().add(header[0], header[1]));
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(reply[1].getBytes(StandardCharsets.ISO_8859_1));
    }
  }
}
