package dev.plinth.platform.agents.real;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.plinth.platform.support.Folder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The agents that {@code .ci/install-tools} installs: how each is set up, and what its tools take.
 */
public enum RealAgent {
  CLAUDE("-p go --permission-mode bypassPermissions"),
  CODEX("exec go --sandbox danger-full-access --dangerously-bypass-hook-trust"),
  GEMINI("-p go --approval-mode yolo"),
  OPENCODE("run go --auto");

  public static final String KEY = "dummy-model-key";

  private static final Path TOOLS =
      Path.of(System.getenv().getOrDefault("PLINTH_CI_TOOLS", "/var/tmp/plinth-ci-tools"));
  static final Path NODE = TOOLS.resolve("node/bin");
  private static final Path PROGRAMS = TOOLS.resolve("agents/node_modules/.bin");

  private final String headless;

  RealAgent(String headless) {
    this.headless = headless;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The arguments for one task with no screen and none of the agent's own prompts. */
  public List<String> headless() {
    return List.of(headless.split(" "));
  }

  public boolean isInstalled() {
    return Files.isExecutable(PROGRAMS.resolve(label()))
        && Files.isExecutable(NODE.resolve("node"));
  }

  public void assumeInstalled() {
    assumeTrue(isInstalled(), label() + " is not installed; .ci/install-tools installs it");
  }

  /**
   * Writes the agent's settings in the project's home, and returns the project with its variables.
   */
  public Folder configure(Folder project, MockModel model) {
    String home = project.environment().get("HOME");
    Folder folder =
        project.with("PATH", PROGRAMS + ":" + NODE + ":" + project.environment().get("PATH"));
    return switch (this) {
      case CLAUDE -> {
        folder.write(
            home + "/.claude.json",
            """
            {"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["%s"]},
             "projects": {"%s": {"hasTrustDialogAccepted": true}}}
            """
                .formatted(KEY, project.path()));
        yield folder
            .with("ANTHROPIC_BASE_URL", model.url())
            .with("ANTHROPIC_API_KEY", KEY)
            .with("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .with("DISABLE_AUTOUPDATER", "1")
            // Its documented setting for a container whose user is root.
            .with("IS_SANDBOX", "1");
      }
      case CODEX -> {
        folder.write(
            home + "/.codex/config.toml",
            """
            model_provider = "mock"
            check_for_update_on_startup = false
            [analytics]
            enabled = false
            [model_providers.mock]
            name = "mock"
            base_url = "%s/v1"
            wire_api = "responses"
            env_key = "OPENAI_API_KEY"
            [projects."%s"]
            trust_level = "trusted"
            """
                .formatted(model.url(), project.path()));
        yield folder.with("OPENAI_API_KEY", KEY);
      }
      case GEMINI -> {
        folder.write(
            home + "/.gemini/settings.json",
            """
            {"security": {"auth": {"selectedType": "gemini-api-key"}},
             "model": {"name": "gemini-2.5-pro", "disableLoopDetection": true},
             "tools": {"shell": {"inactivityTimeout": 15}},
             "privacy": {"usageStatisticsEnabled": false}}
            """);
        folder.write(
            home + "/.gemini/trustedFolders.json",
            "{\"%s\": \"TRUST_FOLDER\"}".formatted(project.path()));
        yield folder.with("GOOGLE_GEMINI_BASE_URL", model.url()).with("GEMINI_API_KEY", KEY);
      }
      case OPENCODE -> {
        folder.write(
            home + "/.config/opencode/opencode.json",
            """
            {"model": "anthropic/claude-sonnet-4-5",
             "provider": {"anthropic": {"options": {"baseURL": "%s/v1"}}}}
            """
                .formatted(model.url()));
        for (String part :
            List.of("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")) {
          folder = folder.with("OPENCODE_DISABLE_" + part, "1");
        }
        // It asks for a package at its start, and does without when the mock has none.
        yield folder.with("ANTHROPIC_API_KEY", KEY).with("npm_config_registry", model.url());
      }
    };
  }

  /** Puts Codex's own build before npm's launcher, as other ways of installing it do. */
  public static Folder withCodexBuild(Folder project) {
    String folder = project.bare("echo " + PROGRAMS + "/../@openai/codex-linux-*/vendor/*/bin");
    return project.with("PATH", folder.strip() + ":" + project.environment().get("PATH"));
  }

  public ToolUse shell(String command) {
    return switch (this) {
      case CLAUDE -> new ToolUse("Bash", Map.of("command", command));
      case CODEX -> script("exec_command", Map.of("cmd", command, "yield_time_ms", 30_000));
      case GEMINI -> new ToolUse("run_shell_command", Map.of("command", command));
      case OPENCODE -> new ToolUse("bash", Map.of("command", command, "description", "a step"));
    };
  }

  /** Codex has no tool for reading text, and uses its shell. */
  public ToolUse read(Path file) {
    return switch (this) {
      case CLAUDE -> new ToolUse("Read", Map.of("file_path", file.toString()));
      case CODEX -> shell("cat '" + file + "'");
      case GEMINI -> new ToolUse("read_file", Map.of("file_path", file.toString()));
      case OPENCODE -> new ToolUse("read", Map.of("filePath", file.toString()));
    };
  }

  /** Makes a file of one line. */
  public ToolUse write(Path file, String line) {
    String path = file.toString();
    return switch (this) {
      case CLAUDE -> new ToolUse("Write", Map.of("file_path", path, "content", line + "\n"));
      case CODEX -> patch("Add File: %s\n+%s".formatted(path, line));
      case GEMINI -> new ToolUse("write_file", Map.of("file_path", path, "content", line + "\n"));
      case OPENCODE -> new ToolUse("write", Map.of("filePath", path, "content", line + "\n"));
    };
  }

  /** Replaces one whole line of a file that the agent has read. */
  public ToolUse edit(Path file, String old, String line) {
    String path = file.toString();
    return switch (this) {
      case CLAUDE ->
          new ToolUse("Edit", Map.of("file_path", path, "old_string", old, "new_string", line));
      case CODEX -> patch("Update File: %s\n@@\n-%s\n+%s".formatted(path, old, line));
      case GEMINI ->
          new ToolUse(
              "replace",
              Map.of(
                  "file_path", path, "instruction", "fix", "old_string", old, "new_string", line));
      case OPENCODE ->
          new ToolUse("edit", Map.of("filePath", path, "oldString", old, "newString", line));
    };
  }

  /** Codex's model calls its tools from JavaScript. */
  public static ToolUse script(String tool, Object input) {
    return new ToolUse(
        "exec", "text(await tools.%s(%s))".formatted(tool, MockModel.JSON.valueToTree(input)));
  }

  private static ToolUse patch(String body) {
    return script("apply_patch", "*** Begin Patch\n*** " + body + "\n*** End Patch");
  }
}
