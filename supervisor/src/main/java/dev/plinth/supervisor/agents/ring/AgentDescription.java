package dev.plinth.supervisor.agents.ring;

import static dev.plinth.profiles.paths.PathTemplates.words;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.BESIDE;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.CHECKED_LOGIN;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.CLOSED;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.CONTAINED_FOLDER;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.COPIED_FOLDER;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.KEPT_FILE;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.KEPT_FOLDER;
import static dev.plinth.supervisor.agents.ring.AgentFolder.Treatment.LEFT_OUT;

import dev.plinth.supervisor.agents.hooks.Agent;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What differs between agents.
 *
 * @param folders the first holds the private copies
 * @param settings the person's own files that name servers and keys, in the folder of the hook
 * @param projectSettings what it reads in a project with the tokens left in
 * @param instructions the file in that folder that the model always reads
 * @param keys globs for the variables that hold the model's key
 * @param addresses globs for the variables that name its server
 * @param hosts where it finds its model and its login by default
 * @param variables with {@code @TEMP@} for the session's temp, and {@code @DATABASES@} for a folder
 *     that only contained starts use
 * @param arguments put before the person's
 * @param directoryOption adds a folder to work in; empty if there is none
 * @param toolShell matches the words with which its shell tool starts a command, joined by spaces
 * @param harmless matches the paths and hosts that it tries and does without
 */
record AgentDescription(
    List<AgentFolder> folders,
    List<String> settings,
    List<String> projectSettings,
    String instructions,
    List<String> keys,
    List<String> addresses,
    List<String> hosts,
    Map<String, String> variables,
    List<String> arguments,
    String directoryOption,
    Pattern toolShell,
    Pattern harmless) {

  private static final AgentDescription CLAUDE =
      new AgentDescription(
          List.of(
              new AgentFolder(
                  "CLAUDE_CONFIG_DIR",
                  ".claude",
                  "",
                  Map.of(
                      KEPT_FOLDER, "projects plans todos tasks paste-cache",
                      KEPT_FILE, "history.jsonl .credentials.json",
                      CONTAINED_FOLDER, "file-history",
                      COPIED_FOLDER, "plugins/store plugins",
                      LEFT_OUT,
                          """
                          shell-snapshots session-env rm-guard sessions backups debug cache statsig
                          telemetry ide teams jobs daemon* *.lock
                          """))),
          words("settings.json .claude.json"),
          words(".mcp.json .claude/settings.json .claude/settings.local.json"),
          "CLAUDE.md",
          words(
              """
              ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_*_API_KEY ANTHROPIC_CUSTOM_HEADERS
              CLAUDE_CODE_OAUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK
              """),
          words("ANTHROPIC_*BASE_URL"),
          words("api.anthropic.com platform.claude.com console.anthropic.com claude.ai"),
          Map.of(
              "CLAUDE_CODE_TMPDIR",
              "@TEMP@",
              "DISABLE_AUTOUPDATER",
              "1",
              "IS_SANDBOX",
              "1",
              "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
              "1"),
          List.of("--settings", "{\"sandbox\":{\"enabled\":false}}"),
          "--add-dir",
          Pattern.compile("\\S*sh -c .*\\beval .*pwd -P.*", Pattern.DOTALL),
          Pattern.compile(
              ".*/(claude-cli-nodejs|\\.local/state|\\.claude/plugins|mimeapps\\.list|claude-code-url-handler).*"
                  + "|.*(datadoghq\\.com|sentry\\.io|statsig|downloads\\.claude\\.ai).*"
                  + "|.*/\\.git/(objects/\\w\\w/\\w+|worktrees/[^/]+/(locked|CLAUDE_BASE[^/]*))"
                  + "|.*/(\\.cache/dconf|\\.local/share/applications|tmux-\\d+/.*)"));

  private static final AgentDescription CODEX =
      new AgentDescription(
          List.of(
              new AgentFolder(
                  "CODEX_HOME",
                  ".codex",
                  "",
                  Map.of(
                      KEPT_FOLDER,
                      "sessions archived_sessions memories thread-writer-locks",
                      KEPT_FILE,
                      "history.jsonl session_index.jsonl auth.json",
                      CLOSED,
                      "memories/.git memories/skills",
                      COPIED_FOLDER,
                      "rules skills",
                      LEFT_OUT,
                      "*.sqlite* shell_snapshots tmp .tmp log cache packages app-server-*"))),
          words("config.toml"),
          words(".codex/config.toml"),
          "AGENTS.md",
          words("OPENAI_API_KEY CODEX_API_KEY CODEX_ACCESS_TOKEN"),
          words("OPENAI_BASE_URL CODEX_OSS_BASE_URL"),
          words("api.openai.com chatgpt.com auth.openai.com"),
          Map.of("CODEX_SQLITE_HOME", "@DATABASES@"),
          words(
              """
              -c sandbox_mode="danger-full-access" -c features.daemon_auto_start=false
              -c check_for_update_on_startup=false
              """),
          "--add-dir",
          Pattern.compile("\\S*sh -l?c (?!.*Snapshot file|set -e; \\. ).*", Pattern.DOTALL),
          Pattern.compile(
              ".*/\\.codex/(skills/\\.system|plugins|memories).*|(ab\\.chatgpt|(\\w+\\.)?github\\w*)\\.com:443|.*/tmux-\\d+/.*"));

  private static final AgentDescription GEMINI =
      new AgentDescription(
          List.of(
              new AgentFolder(
                  "GEMINI_CLI_HOME",
                  "",
                  ".gemini",
                  Map.of(
                      KEPT_FOLDER,
                      "tmp",
                      CLOSED,
                      "tmp/bin",
                      CHECKED_LOGIN,
                      "oauth_creds.json",
                      COPIED_FOLDER,
                      "policies",
                      CONTAINED_FOLDER,
                      "history",
                      LEFT_OUT,
                      "*.lock",
                      BESIDE,
                      ".agents"))),
          words("settings.json"),
          words(".gemini/settings.json"),
          "GEMINI.md",
          words("GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_CLOUD_ACCESS_TOKEN"),
          words("GOOGLE_*_BASE_URL CODE_ASSIST_ENDPOINT"),
          words(
              """
              generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com
              www.googleapis.com aiplatform.googleapis.com
              """),
          Map.of("GEMINI_SANDBOX", "false"),
          List.of(),
          "--include-directories",
          Pattern.compile("\\S*sh -c shopt -u .*", Pattern.DOTALL),
          Pattern.compile("play\\.googleapis\\.com.*|.*/\\.gemini/tmp/bin"));

  private static final AgentDescription OPENCODE =
      new AgentDescription(
          List.of(
              new AgentFolder(
                  "XDG_DATA_HOME",
                  ".local/share",
                  "opencode",
                  Map.of(
                      KEPT_FOLDER,
                      "plans tool-output",
                      CHECKED_LOGIN,
                      "auth.json",
                      CONTAINED_FOLDER,
                      "snapshot",
                      LEFT_OUT,
                      "*.db* log storage repos worktree",
                      BESIDE,
                      "*")),
              new AgentFolder(
                  "XDG_CONFIG_HOME",
                  ".config",
                  "opencode",
                  Map.of(COPIED_FOLDER, "plugins", BESIDE, "*")),
              new AgentFolder(
                  "XDG_STATE_HOME",
                  ".local/state",
                  "opencode",
                  Map.of(LEFT_OUT, "locks", BESIDE, "*")),
              new AgentFolder(
                  "XDG_CACHE_HOME",
                  ".cache",
                  "opencode",
                  Map.of(COPIED_FOLDER, "packages", BESIDE, "*"))),
          words("opencode.json opencode.jsonc config.json"),
          words("opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc"),
          "AGENTS.md",
          words(
              """
              ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY
              OPENROUTER_API_KEY OPENCODE_API_KEY
              """),
          words("ANTHROPIC_BASE_URL OPENAI_BASE_URL"),
          words(
              """
              opencode.ai models.opencode.ai models.dev api.anthropic.com api.openai.com chatgpt.com
              auth.openai.com generativelanguage.googleapis.com openrouter.ai api.githubcopilot.com
              """),
          Map.of(
              "OPENCODE_DB",
              "@DATABASES@/opencode.db",
              "OPENCODE_DISABLE_AUTOUPDATE",
              "1",
              // One hidden file would leave its snapshots stale, and /redo would then undo work.
              ContainedAgent.GIT_SETTINGS,
              "'add.ignoreErrors=true'"),
          List.of(),
          "",
          Pattern.compile("\\S*sh (-l )?-c .*", Pattern.DOTALL),
          // Its snapshots borrow the project's objects, and their config is only tuning.
          Pattern.compile(
              ".*/\\.git/(opencode|objects/(\\w\\w/\\w+|pack/pack-\\w+\\.pack))"
                  + "|.*/databases/snapshot/\\w+/\\w+/config"));

  static AgentDescription of(Agent agent) {
    return switch (agent) {
      case CLAUDE -> CLAUDE;
      case CODEX -> CODEX;
      case GEMINI -> GEMINI;
      case OPENCODE -> OPENCODE;
    };
  }
}
