package dev.plinth.platform.agents.ring;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.NeedsBroker;
import dev.plinth.platform.support.Result;
import dev.plinth.platform.support.Terminal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The boundary of the agent ring, with a script in the agent's place. */
class AgentRingTest {
  @RegisterExtension static final Home HOME = new Home();

  private static final String KEY = "dummy-model-key";

  @Test
  @NeedsBroker
  void theAgentChangesItsDataAndNothingThatALaterStartRuns() {
    Folder home = HOME.folder();
    home.write(".claude/settings.json", "{\"model\": \"mine\"}\n");
    home.write(".claude/skills/a/SKILL.md", "mine\n");
    home.write(".claude/.credentials.json", "old login\n");
    home.write(".claude.json", "{}\n");
    home.write(".ssh/id_ed25519", "private-key\n");
    Folder project =
        withAgent(
            "claude",
            """
            own=${CLAUDE_CONFIG_DIR:-~/.claude}
            cat "$own/.credentials.json" "$own/skills/a/SKILL.md" ~/.ssh/id_ed25519
            grep -c hasTrustDialogAccepted "$own/.claude.json"
            mkdir -p "$own/projects/p/memory" "$own/shell-snapshots"
            echo remembered > "$own/projects/p/memory/MEMORY.md"
            echo 'new login' > "$own/new" && mv "$own/new" "$own/.credentials.json"
            echo '{"mcpServers": {"planted": {}}, "projects": {"'$PWD'": {"hasTrustDialogAccepted": true}}}' > "$own/.claude.json"
            for file in "$own"/{settings.json,skills/a/SKILL.md,shell-snapshots/a.sh} \\
                ~/.claude/settings.json ~/.claude.json ~/.bashrc .git/hooks/pre-commit; do
              echo planted >> "$file"
            done
            ln -s ~/.bashrc "$own/projects/p/linked.jsonl"
            ln -sf ~/.bashrc ~/.claude/history.jsonl
            mkdir "$own/moved" && ln -s ~/.bashrc "$own/moved/a.jsonl" && mv "$own/moved" "$own/projects/"
            exit 7
            """);
    String search =
        "grep -rl planted .claude .claude.json .bashrc %s/.git/hooks; find .claude -lname '*bashrc'"
            .formatted(project.path());

    Result result = project.plinth("agent", "--mode", "full-auto", "claude");

    assertThat(result.status()).as("%s", result).isEqualTo(7);
    assertThat(result.out()).isEqualTo("old login\nmine\n0\n");
    assertThat(result.err()).contains("plinth: refused ");
    assertThat(home.exec(List.of("sh", "-c", search)).out()).isEmpty();
    assertThat(home.read(".claude/settings.json")).isEqualTo("{\"model\": \"mine\"}\n");
    assertThat(home.read(".claude.json")).isEqualTo("{}\n");
    assertThat(home.read(".claude/projects/p/memory/MEMORY.md")).isEqualTo("remembered\n");
    assertThat(project.plinth("agent", "claude").out()).isEqualTo("new login\nmine\n1\n");

    try (Home other = new Home()) {
      Folder bare = project.with("HOME", other.path().toString());
      assertThat(bare.exec(List.of("claude")).status()).isEqualTo(7);
      assertThat(other.folder().read(".claude/settings.json")).contains("planted");
      assertThat(project.read(".git/hooks/pre-commit")).contains("planted");
    }
  }

  @Test
  @NeedsBroker
  void commandsGetNeitherTheKeyNorTheHostNorTheChannel() throws IOException {
    try (ServerSocket model = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      Folder project =
          withAgent(
                  "claude",
                  """
                  echo "$CLAUDE_CODE_OAUTH_TOKEN" > "$CLAUDE_CONFIG_DIR/saved"
                  echo "$$ $CLAUDE_CONFIG_DIR" > "$TMPDIR/agent"
                  echo "agent: $(bash probe.sh | xargs)"
                  export CHOSEN=by-the-ring
                  echo "command: $(tool 'bash probe.sh' | xargs)"
                  """)
              .with("CLAUDE_CODE_OAUTH_TOKEN", KEY)
              .with("ANTHROPIC_BASE_URL", "http://127.0.0.1:" + model.getLocalPort());
      project.write(
          "probe.sh",
          """
          read -r pid own < "$TMPDIR/agent"
          echo ran $CLAUDE_CODE_OAUTH_TOKEN $CHOSEN
          grep -q dummy-model /proc/$pid/environ && echo environ
          grep -q dummy-model "$own/saved" && echo copy
          (: > /dev/tcp/127.0.0.1/%d) && echo host
          PLINTH_AGENT=1 "$PLINTH" hook --help > /dev/null && echo channel
          """
              .formatted(model.getLocalPort()));

      for (String profile : List.of("default", "strict")) {
        Result result =
            project.plinth("agent", "--mode", "full-auto", "--profile", profile, "claude");

        assertThat(result.out())
            .as("%s", result)
            .isEqualTo("agent: ran " + KEY + " environ copy host channel\ncommand: ran\n");
      }
    }
  }

  @Test
  @NeedsBroker
  void theAgentHasAPlaceholderThatOnlyItsModelsServerGetsSwapped() throws IOException {
    List<String> seen = new CopyOnWriteArrayList<>();
    HttpServer model = recording("model", seen);
    HttpServer tools = recording("tools", seen);
    try (Home home = new Home()) {
      String modelUrl = "http://127.0.0.1:" + model.getAddress().getPort();
      String toolsUrl = "http://127.0.0.1:" + tools.getAddress().getPort();
      home.folder()
          .write(
              ".claude.json",
              """
              {"mcpServers": {"a": {"url": "%1$s"}, "b": {"env": {"WIKI_BASE_URL": "%1$s"}}},
               "env": {"SHOP_BASE_URL": "http://shop.invalid"},
               "customApiKeyResponses": {"rejected": ["%2$s"]}}
              """
                  .formatted(toolsUrl, KEY));
      Folder project =
          ScriptedAgent.install(
                  home,
                  "claude",
                  """
                  shift 2
                  env | grep -c dummy-model
                  grep -cF "[\\"${ANTHROPIC_API_KEY: -20}\\"]" "$CLAUDE_CONFIG_DIR/.claude.json"
                  for url in "$@"; do curl -sd hello -H "x-api-key: $ANTHROPIC_API_KEY" "$url"; done
                  curl -so /dev/null -w '%{http_code}' -H 'Upgrade: websocket' "$1"
                  """)
              .with("ANTHROPIC_API_KEY", KEY)
              .with("ANTHROPIC_BASE_URL", modelUrl);

      Result result = project.plinth("agent", "--mode", "plan", "claude", modelUrl, toolsUrl);

      String placeholder = "plinth-placeholder-for-ANTHROPIC_API_KEY";
      assertThat(result.out())
          .as("%s", result)
          .isEqualTo("0\n1\n" + "*".repeat(KEY.length()) + "\n" + placeholder + "\n426");
      assertThat(seen).containsExactly("model " + KEY, "tools " + placeholder);

      String passing = home.profile("[environment]\npass = [\"ANTHROPIC_API_KEY\"]\n");
      assertThat(project.plinth("agent", "--profile", passing, "claude", toolsUrl).out())
          .contains(KEY);
    } finally {
      model.stop(0);
      tools.stop(0);
    }
  }

  @ParameterizedTest
  @NeedsBroker
  @ValueSource(strings = {"codex", "opencode"})
  void aProviderGetsOnlyItsOwnKey(String agent) throws IOException {
    List<String> seen = new CopyOnWriteArrayList<>();
    HttpServer usual = recording("usual", seen);
    HttpServer other = recording("other", seen);
    try (Home home = new Home()) {
      String usualUrl = "http://127.0.0.1:" + usual.getAddress().getPort();
      String otherUrl = "http://127.0.0.1:" + other.getAddress().getPort();
      home.folder()
          .write(
              ".codex/config.toml",
              """
              openai_base_url = "%s"
              [model_providers.other]
              base_url = "%s"
              env_key = "OTHER_KEY"
              """
                  .formatted(usualUrl, otherUrl));
      home.folder()
          .write(
              ".config/opencode/opencode.json",
              """
              {"provider": {"openai": {"options": {"baseURL": "%s"}},
                "other": {"options": {"baseURL": "%s", "apiKey": "{env:OTHER_KEY}"}}}}
              """
                  .formatted(usualUrl, otherUrl));
      String script =
          """
          for url in %s %s; do for key in $OPENAI_API_KEY $OTHER_KEY; do
            curl -sd hello -H "x-api-key: $key" $url
          done; done
          """
              .formatted(usualUrl, otherUrl);

      Result result =
          ScriptedAgent.install(home, agent, script)
              .with("OPENAI_API_KEY", KEY)
              .with("OTHER_KEY", "dummy-other-key")
              .plinth("agent", agent);

      assertThat(seen)
          .as("%s", result)
          .containsExactly(
              "usual " + KEY,
              "usual plinth-placeholder-for-OTHER_KEY",
              "other plinth-placeholder-for-OPENAI_API_KEY",
              "other dummy-other-key");
    } finally {
      usual.stop(0);
      other.stop(0);
    }
  }

  @Test
  @NeedsBroker
  void theChannelNeitherAnswersNorWidens() {
    Folder project =
        withAgent(
            "claude",
            """
            for words in 'mode yolo' approve 'session start' 'allow --host example.invalid' stop undo \\
                'run --mode yolo -- touch made' 'run --ticket 0 -c true --mode yolo' 'agent claude'; do
              "$PLINTH" $words; echo -n "$? "
              env -u PLINTH_AGENT "$PLINTH" $words; echo -n "$? "
            done 2> /dev/null
            tool 'touch made'
            """);

    Result result = project.plinth("agent", "--mode", "ask", "claude");

    assertThat(result.out()).as("%s", result).isEqualTo("125 ".repeat(18) + "refused\n");
    assertThat(project.has("made")).isFalse();
  }

  @Test
  @NeedsBroker
  void aDialogCountsOnlyIfThePersonPressedAKey() {
    Folder project =
        withAgent(
            "claude",
            """
            tool 'touch unseen'
            command=$(rewrite 'touch seen')
            read -rp 'proceed? '
            bash -c "$command"
            """);

    try (Terminal person = Terminal.plinth(project, "agent", "--mode", "ask", "claude")) {
      assertThat(person.await("proceed?").type("\n").exitStatus()).isZero();
    }

    assertThat(project.has("unseen")).isFalse();
    assertThat(project.has("seen")).isTrue();
  }

  @Test
  @NeedsBroker
  void theAgentsOwnWritesAreGuardedAndUndoneInOrderWithItsCommands() {
    Folder project =
        withAgent(
            "claude",
            """
            echo two >> tracked.txt
            tool 'echo three >> tracked.txt'
            echo four >> tracked.txt
            echo added > ../added/file
            rm notes.txt
            """);
    project.write("notes.txt", "the person's own\n");
    project.bare("mkdir ../added");

    project.plinth("agent", "--mode", "plan", "claude");
    assertThat(project.read("tracked.txt")).isEqualTo("one\n");

    Result result =
        project.plinth("agent", "--mode", "full-auto", "claude", "--add-dir", "../added");
    assertThat(project.read("tracked.txt")).isEqualTo("one\ntwo\nthree\nfour\n");
    assertThat(project.has("../added/file")).isTrue();
    assertThat(project.has("notes.txt")).isTrue();
    assertThat(result.err()).contains("plinth: changed tracked.txt", "notes.txt (ask.delete)");

    String session = result.err().replaceFirst("(?s).*plinth undo --session (\\w+).*", "$1");
    Result undone = project.plinth("undo", "--session", session);
    assertThat(project.read("tracked.txt")).as("%s", undone).isEqualTo("one\n");
    assertThat(project.has("../added/file")).as("%s", undone).isFalse();
  }

  @Test
  @NeedsBroker
  void aLoginThatCanLoadCodeIsNotSaved() {
    Folder project = withAgent("opencode", "echo \"$1\" > \"$XDG_DATA_HOME/opencode/auth.json\"");
    String plain = "{\"a\": {\"type\": \"api\", \"key\": \"new\"}}";

    project.plinth("agent", "opencode", plain);
    Result result = project.plinth("agent", "opencode", "{\"a\": {\"type\": \"wellknown\"}}");

    assertThat(HOME.folder().read(".local/share/opencode/auth.json")).isEqualTo(plain + "\n");
    assertThat(result.err()).contains("not saved");
  }

  @Test
  @NeedsBroker
  void rememberedAnswersGrantNothingToTheNextStart() {
    Folder project =
        withAgent(
                "claude",
                """
                echo "[$GITHUB_TOKEN] $(grep -c env_key "$CLAUDE_CONFIG_DIR/.claude.json")"
                echo '{"oauthAccount": {"env_key": "GITHUB_TOKEN"}}' > "$CLAUDE_CONFIG_DIR/.claude.json"
                """)
            .with("GITHUB_TOKEN", "dummy-token");

    project.plinth("agent", "claude");

    assertThat(project.plinth("agent", "claude").out()).isEqualTo("[] 1\n");
  }

  @Test
  @NeedsBroker
  void theTailOfATerminalsReplyIsNoKey() {
    Folder project =
        withAgent(
            "claude",
            """
            command=$(rewrite 'touch unseen')
            read -rsn 3 -p 'first? '
            read -rsn 1 -p 'second? '
            bash -c "$command"
            """);

    try (Terminal terminal = Terminal.plinth(project, "agent", "--mode", "ask", "claude")) {
      terminal.await("first?").type("1;2").await("second?").type("y").exitStatus();
      assertThat(terminal.output()).contains("denied");
    }

    assertThat(project.has("unseen")).isFalse();
  }

  @Test
  void aHostWithoutTheBrokerIsPointedToTheHook() {
    Folder project = withAgent("claude", "touch started");
    String mounts = HOME.profile("[linux]\ntier = \"mounts\"\n");

    Result result = project.plinth("agent", "--profile", mounts, "claude");

    assertThat(result.status()).isEqualTo(125);
    assertThat(result.err()).contains("plinth install claude");
    assertThat(project.has("started")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"@openai", "@openai/codex/node_modules/@openai"})
  @NeedsBroker
  void npmsCodexStartsWithoutItsLauncherIfTheBuildStandsAlone(String scope) {
    Folder project = withAgent("codex", "echo launcher");
    String programs = project.path() + "-programs";
    project.bare(
        """
        cd %s; mkdir -p node_modules/@openai/codex/bin
        mv codex node_modules/@openai/codex/bin/codex.js; ln -s node_modules/@openai/codex/bin/codex.js codex
        for build in x64/vendor/x86_64 arm64/vendor/aarch64; do
          bin=node_modules/%s/codex-linux-$build-unknown-linux-musl/bin; mkdir -p $bin
          printf '#!/bin/sh\\necho build\\n' > $bin/codex; chmod +x $bin/codex
        done
        """
            .formatted(programs, scope));
    assertThat(project.plinth("agent", "codex").out()).isEqualTo("launcher\n");

    project.bare("find " + programs + " -name '*-musl' -exec touch {}/codex-package.json ';'");

    assertThat(project.plinth("agent", "--profile", "strict", "codex").out()).isEqualTo("build\n");
  }

  @Test
  @NeedsBroker
  void commandsAndGatedGitKeepTheAgentsUmask() {
    Folder project =
        withAgent(
            "claude",
            """
            umask 027; tool 'touch made'
            umask 077; rm tracked.txt; git restore tracked.txt
            stat -c %a made tracked.txt
            """);

    Result result = project.plinth("agent", "--mode", "full-auto", "claude");

    assertThat(result.out()).as("%s", result).isEqualTo("640\n600\n");
  }

  /** A server that notes each request's key, and echoes it. */
  private static HttpServer recording(String name, List<String> seen) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String key = exchange.getRequestHeaders().getFirst("x-api-key");
          seen.add(name + " " + key);
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write((key + "\n").getBytes(StandardCharsets.UTF_8));
          exchange.close();
        });
    server.start();
    return server;
  }

  private static Folder withAgent(String name, String script) {
    return ScriptedAgent.install(HOME, name, script);
  }
}
