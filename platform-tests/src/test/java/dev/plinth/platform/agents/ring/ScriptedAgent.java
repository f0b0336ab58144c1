package dev.plinth.platform.agents.ring;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;

/** A script in an agent's place. */
final class ScriptedAgent {
  /** {@code tool TEXT} does what Claude Code does for a shell call. */
  private static final String PRELUDE =
      """
      #!/bin/bash
      rewrite() {
        printf '{"hook_event_name":"PreToolUse","session_id":"s","cwd":"%s","tool_name":"Bash",
          "permission_mode":"default","tool_input":{"command":"%s"}}' "$PWD" "$1" |
          "$PLINTH" hook claude | perl -ne 'print /"command":"(.*)"/ ? $1 : "echo refused"'
      }
      tool() { bash -c "$(rewrite "$1")"; }
      """;

  private ScriptedAgent() {}

  /** Returns a new project in which the agent's name starts the script. */
  static Folder install(Home home, String name, String script) {
    Folder project = home.newProject();
    String programs = project.path() + "-programs";
    project.write(programs + "/" + name, PRELUDE + script);
    project.bare("chmod +x " + programs + "/" + name);
    return project
        .with("PATH", programs + ":" + project.environment().get("PATH"))
        .with("PLINTH", Folder.PLINTH);
  }
}
