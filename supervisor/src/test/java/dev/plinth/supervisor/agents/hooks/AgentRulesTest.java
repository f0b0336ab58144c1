package dev.plinth.supervisor.agents.hooks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Verdict;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "it uses Linux's folders for managed settings")
class AgentRulesTest {
  private static final String CLAUDE = "{\"permissions\": {\"deny\": [\"Bash(npm test:*)\"]}}";
  private static final String OPENCODE =
      "{\"permission\": {\"bash\": {\"npm test *\": \"deny\",}}}";
  private static final Map<String, String> DENYING =
      Map.of(
          "claude",
          CLAUDE,
          "opencode",
          "// mine\n" + OPENCODE,
          "rules",
          "# mine\nprefix_rule(\n  pattern = ['npm', [\"t\", 'test']],\n  decision = 'forbidden',\n)\n",
          "required",
          "[rules]\nprefix_rules = [{pattern = [{token = 'npm'}, {any_of = ['test']}], decision = 'forbidden'}]\n",
          "policy",
          "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'npm test'\ndecision = 'deny'\n",
          "excluded",
          "{\"tools\": {\"exclude\": [\"run_shell_command(npm test)\"]}}");

  private Path root;
  private Path start;
  private Agent agent = Agent.CLAUDE;
  private Json subagent = new Json();

  @BeforeEach
  void makeProject(@TempDir Path temp) throws IOException {
    root = temp.toRealPath();
    start = Files.createDirectories(root.resolve("home/app"));
  }

  @ParameterizedTest
  @CsvSource({
    "CLAUDE,claude,home/.claude/settings.json",
    "CLAUDE,claude,home/app/.claude/settings.json",
    "CLAUDE,claude,home/app/.claude/settings.local.json",
    "CLAUDE,claude,etc/claude-code/managed-settings.json",
    "CLAUDE,claude,etc/claude-code/managed-settings.d/10.json",
    "CODEX,rules,home/.codex/rules/default.rules",
    "CODEX,rules,home/app/.codex/rules/team.rules",
    "CODEX,required,etc/codex/requirements.toml",
    "GEMINI,policy,home/.gemini/policies/mine.toml",
    "GEMINI,policy,home/app/.gemini/policies/team.toml",
    "GEMINI,policy,etc/gemini-cli/policies/all.toml",
    "GEMINI,excluded,home/.gemini/settings.json",
    "GEMINI,excluded,home/app/.gemini/settings.json",
    "GEMINI,excluded,etc/gemini-cli/settings.json",
    "OPENCODE,opencode,home/.config/opencode/opencode.jsonc",
    "OPENCODE,opencode,home/app/opencode.json",
    "OPENCODE,opencode,home/app/.opencode/opencode.json",
    "OPENCODE,opencode,etc/opencode/opencode.json"
  })
  void aDenyRuleHoldsFromEveryFile(Agent which, String kind, String file) throws IOException {
    agent = which;
    assertAllowed("npm test");
    String text = DENYING.get(kind);
    for (String saved : new String[] {text, "\uFEFF" + text.replace("\n", "\r\n")}) {
      write(file, saved);
      assertDenied(
          "npm test",
          "ls && CI=1 npm test -- x | tail",
          "echo $(timeout 5 /usr/bin/npm 'test')",
          "bash -c 'npm test'",
          "npm test\nfi");
      assertAllowed("npm testing", "echo npm test", "npm ci");
    }

    write(file, text + "\n]{");
    assertUnusable(file);
    Files.writeString(root.resolve(file), text, StandardCharsets.UTF_16);
    assertUnusable(file);
  }

  @Test
  void claudesRulesForFilesHoldForCommands() throws IOException {
    write(
        "home/.claude/settings.json",
        """
        {"permissions": {"allow": ["Bash"], "ask": ["Bash(git push *)"], "deny": [
          "Read(./.env*)", "Read(!.env.example)", "Read(~/notes/**)", "Edit(/docs/**)",
          "Bash(rm -rf ~/*)", "Bash(curl * | sh)", "WebFetch"]}}""");
    assertDenied(
        "cat .env", "tail ../notes/a", "echo x > docs/a", "true; rm -rf ~/a", "curl a.test | sh");
    assertAllowed("cat .env.example docs/a", "echo .env", "rm -rf a");
    assertThat(verdict("git push")).isEqualTo(Verdict.ASK);
    assertDenied("git push; cat .env");

    write("home/.claude/settings.json", "{\"permissions\": {\"deny\": [5]}}");
    assertUnusable("settings.json");
  }

  @Test
  void codexsRulesMayUseNamesButNotLoops() throws IOException {
    agent = Agent.CODEX;
    String file = "home/.codex/rules/a.rules";
    write(file, "GIT = ['git']\nprefix_rule(GIT + ['push'], 'forbidden')\nprefix_rule(GIT)\n");
    assertDenied("git push");
    assertAllowed("git log");
    write(file, "for c in ['rm']:\n  prefix_rule([c], 'forbidden')\n");
    assertUnusable("line 1");
    write(file, "for c in ['rm']:\n  prefix_rule([c])\n");
    assertAllowed("rm x");
  }

  @Test
  void geminisHighestPriorityDecides() throws IOException {
    agent = Agent.GEMINI;
    write(
        "home/.gemini/policies/a.toml",
        """
        rule = [
          {commandRegex = 'git|hg', decision = 'deny', priority = 1},
          {commandPrefix = ['git log'], decision = 'allow', priority = 2},
          {commandPrefix = 'git push', decision = 'allow', priority = 3, modes = ['yolo']},
          {toolName = '*', argsPattern = '"command":".*prod', decision = 'deny', priority = 9},
          {toolName = 'run_shell_command', decision = 'deny', modes = ['plan'], priority = 9},
          {toolName = 'write_file', decision = 'deny', priority = 9}]
        """);
    assertDenied("git log; git push", "hg up", "git log prod");
    assertAllowed("git log -1", "echo git");
  }

  @Test
  void opencodesLastMatchDecides() throws IOException {
    agent = Agent.OPENCODE;
    write(
        "home/.config/opencode/opencode.json",
        "{\"permission\": {\"*\": \"ask\", \"bash\": {\"git *\": \"deny\"}}}");
    write(
        "home/app/opencode.json",
        """
        {"permission": {"bash": {"git log *": "allow"}},
         "agent": {"review": {"permission": {"bash": {"make *": "deny"}}}}}""");
    assertDenied("git", "git log && git push");
    assertAllowed("git log", "make");
    subagent = new Json().put("name", "review");
    assertDenied("make");
  }

  private void assertDenied(String... commands) {
    assertThat(commands).allMatch(command -> verdict(command) == Verdict.DENY);
  }

  private void assertAllowed(String... commands) {
    assertThat(commands).allMatch(command -> verdict(command) == Verdict.ALLOW);
  }

  private void assertUnusable(String named) {
    assertThatThrownBy(() -> verdict("ls"))
        .isInstanceOf(PlinthException.class)
        .hasMessageContaining(named);
  }

  private Verdict verdict(String command) {
    Path home = root.resolve("home");
    AgentRule rule =
        AgentRules.read(
                new AgentSettings(agent, root, home, start, Map.of()),
                new HookPayload(agent, "s", start, "Bash", new Json(), "", subagent, ""))
            .objection(
                Call.script(command, start, Map.of()), new Surroundings(home, start, Map.of()));
    return rule == null ? Verdict.ALLOW : rule.verdict();
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }
}
