package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** An agent whose tool calls can be hooked. */
public enum Agent {
  CLAUDE("PreToolUse"),
  CODEX("PreToolUse"),
  GEMINI("BeforeTool"),
  OPENCODE("tool.execute.before");

  private final String event;

  Agent(String event) {
    this.event = event;
  }

  public static Agent parse(String label) {
    for (Agent agent : values()) {
      if (agent.label().equalsIgnoreCase(label)) {
        return agent;
      }
    }
    throw new PlinthException(
        "there is no agent '" + label + "'. Name claude, codex, gemini or opencode.");
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The agent's name for the moment before a tool runs. */
  String event() {
    return event;
  }

  /** The user-level file that holds the hook. */
  Path settings(Path home, Map<String, String> environment) {
    return switch (this) {
      case CLAUDE ->
          folder(environment, "CLAUDE_CONFIG_DIR", home.resolve(".claude"))
              .resolve("settings.json");
      case CODEX -> folder(environment, "CODEX_HOME", home.resolve(".codex")).resolve("hooks.json");
      case GEMINI -> folder(environment, "GEMINI_CLI_HOME", home).resolve(".gemini/settings.json");
      case OPENCODE ->
          folder(environment, "XDG_CONFIG_HOME", home.resolve(".config"))
              .resolve("opencode/plugins/plinth.js");
    };
  }

  /** The folder or file that a variable names, or else the usual one. */
  static Path folder(Map<String, String> environment, String variable, Path usual) {
    String named = environment.getOrDefault(variable, "");
    if (!named.isEmpty() && !OsText.path(named).isAbsolute()) {
      throw new PlinthException(variable + " is not an absolute path. Make it one, or unset it.");
    }
    return named.isEmpty() ? usual : OsText.path(named);
  }
}
