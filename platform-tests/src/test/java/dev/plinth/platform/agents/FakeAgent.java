package dev.plinth.platform.agents;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One session of an agent: it calls the installed hook, and runs what that hands back. */
final class FakeAgent {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Map<String, String> SETTINGS =
      Map.of(
          "claude", ".claude/settings.json",
          "codex", ".codex/hooks.json",
          "gemini", ".gemini/settings.json");

  /** What the agent makes of an answer. The decision is empty if the hook gave none. */
  record Reply(String decision, String reason, JsonNode input) {
    String command() {
      return input.path("command").asText();
    }
  }

  private final String name;
  private final String session = UUID.randomUUID().toString();
  private Folder folder;
  private String permissionMode = "default";

  FakeAgent(String name, Folder folder) {
    this.name = name;
    this.folder = folder;
  }

  FakeAgent movedTo(Folder other) {
    folder = other;
    return this;
  }

  FakeAgent inMode(String mode) {
    permissionMode = mode;
    return this;
  }

  Reply shell(String command) {
    String tool = name.equals("gemini") ? "run_shell_command" : "Bash";
    return call(tool, Map.of("command", command, "description", "a step"));
  }

  /** Runs a command that the hook must allow. */
  Result run(String command) {
    Reply reply = shell(command);
    assertThat(reply.decision()).as("%s", reply).isEqualTo("allow");
    return run(reply);
  }

  Result run(Reply reply) {
    return folder.exec(List.of("bash", "-c", reply.command()));
  }

  Reply call(String tool, Map<String, ?> input) {
    Result result = send(payload(tool, input).toString());
    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.err()).isEmpty();
    JsonNode answer = parse(result.out());
    JsonNode specific = answer.path("hookSpecificOutput");
    assertThat(answer.isEmpty() || specific.path("hookEventName").asText().equals(event()))
        .isTrue();
    return name.equals("gemini")
        ? new Reply(
            answer.path("decision").asText(),
            answer.path("reason").asText(),
            specific.path("tool_input"))
        : new Reply(
            specific.path("permissionDecision").asText(),
            specific.path("permissionDecisionReason").asText(),
            specific.path("updatedInput"));
  }

  ObjectNode payload(String tool, Map<String, ?> input) {
    ObjectNode payload =
        JSON.createObjectNode()
            .put("session_id", session)
            .putNull("transcript_path")
            .put("cwd", folder.path().toString())
            .put("hook_event_name", event())
            .put("tool_name", tool);
    if (name.equals("gemini")) {
      payload.put("timestamp", Instant.now().toString());
    } else {
      payload.put("permission_mode", permissionMode).put("tool_use_id", "call_1");
    }
    return payload.set("tool_input", JSON.valueToTree(input));
  }

  Result send(String payload) {
    Path file = folder.write(home() + "/.payloads/" + UUID.randomUUID(), payload);
    JsonNode settings = parse(folder.read(home() + "/" + SETTINGS.get(name)));
    String hook = settings.at("/hooks/" + event() + "/0/hooks/0/command").asText();
    return folder.exec(List.of("sh", "-c", "exec <\"$0\"; " + hook, file.toString()));
  }

  static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new AssertionError(text, e);
    }
  }

  private String home() {
    return folder.environment().get("HOME");
  }

  private String event() {
    return name.equals("gemini") ? "BeforeTool" : "PreToolUse";
  }
}
