package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.Mode;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.stdio.LargeInputs;
import dev.plinth.supervisor.approval.Approver;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Control;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What an agent sends to its hook.
 *
 * @param permissionMode the agent's own mode; empty if it tells none
 * @param subagent from opencode's plugin, the name and permission of the agent that calls
 * @param transcript the file of the conversation; empty if it tells none
 */
record HookPayload(
    Agent agent,
    String session,
    Path directory,
    String tool,
    Json input,
    String permissionMode,
    Json subagent,
    String transcript) {
  private static final int MAX_BYTES = 64 << 20;
  private static final String UNSEEN_PLAN = "plan without a dialog";

  /** Reads a payload, and holds it for as long as the function runs. */
  static <T> T use(Agent agent, InputStream in, Function<HookPayload, T> function) {
    try {
      byte[] head = in.readNBytes(LargeInputs.THRESHOLD + 1);
      return LargeInputs.inTurn(head.length, () -> function.apply(read(agent, rest(head, in))));
    } catch (IOException e) {
      throw malformed(String.valueOf(e.getMessage()));
    }
  }

  private static InputStream rest(byte[] head, InputStream in) {
    InputStream first = new ByteArrayInputStream(head);
    return head.length <= LargeInputs.THRESHOLD ? first : new SequenceInputStream(first, in);
  }

  private static HookPayload read(Agent agent, InputStream in) {
    Json whole;
    try {
      whole = Json.parseBounded(in, MAX_BYTES);
    } catch (IOException e) {
      throw malformed(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
    if (!required(whole, "hook_event_name").equals(agent.event())) {
      throw malformed("hook_event_name is not " + agent.event());
    }
    Path directory = OsText.path(required(whole, "cwd"));
    if (!directory.isAbsolute()) {
      throw malformed("cwd is not absolute");
    }
    if (!Files.isDirectory(directory)) {
      throw new PlinthException(
          "there is no folder " + OsText.of(directory) + ", so the call is blocked. Use another.");
    }
    if (!(whole.fields().get("tool_input") instanceof Json input)) {
      throw malformed("tool_input is not an object");
    }
    return new HookPayload(
        agent,
        required(whole, "session_id"),
        directory,
        required(whole, "tool_name"),
        input,
        whole.text("permission_mode"),
        whole.fields().get("subagent") instanceof Json subagent ? subagent : new Json(),
        text(whole.text("transcript_path"), "transcript_path"));
  }

  /**
   * Where the person started the agent. Codex's {@code cwd} is the model's choice for each call,
   * and Claude Code's follows a {@code cd}.
   */
  Path start(Path hookDirectory, Map<String, String> environment) {
    return switch (agent) {
      case CLAUDE -> Agent.folder(environment, "CLAUDE_PROJECT_DIR", directory);
      case CODEX -> hookDirectory;
      case GEMINI, OPENCODE -> directory;
    };
  }

  /** The hook as a caller, whose call is cancelled when {@code gone} completes. */
  Caller caller(Map<String, String> environment, CompletableFuture<?> gone) {
    Control control = new Control();
    var unused = gone.thenRun(control::cancel);
    // Notices are dropped: some agents read standard error as the answer.
    return new Caller(directory, environment, 0, Approver.NOBODY, false, notice -> {}, control);
  }

  /** One of the tool's arguments, which must be there. */
  String argument(String name) {
    return required(input, name);
  }

  /** The texts of those arguments that are present, each a string or a list of strings. */
  List<String> arguments(List<String> names) {
    List<String> texts = new ArrayList<>();
    for (String name : names) {
      Object value = input.fields().getOrDefault(name, List.of());
      for (Object element : value instanceof List<?> list ? list : List.of(value)) {
        texts.add(text(element, name));
      }
    }
    texts.removeIf(String::isEmpty);
    return texts;
  }

  /**
   * Whether an {@code ask} is sure to reach the person. Anywhere else, it may count as approval.
   */
  boolean hasDialog() {
    // A mode that is not known here has none.
    return agent == Agent.CLAUDE
        && Set.of("", "default", "manual", "plan", "acceptEdits", "auto").contains(permissionMode);
  }

  /** The same call, from an agent whose dialog nobody sees. */
  HookPayload withoutDialog() {
    String mode = shellMode() == null ? "dontAsk" : UNSEEN_PLAN;
    return new HookPayload(
        agent,
        session,
        directory,
        tool,
        input,
        hasDialog() ? mode : permissionMode,
        subagent,
        transcript);
  }

  /** An {@code allow} skips the agent's own checks, so its plan mode must hold here. */
  @Nullable Mode shellMode() {
    return permissionMode.equals("plan") || permissionMode.equals(UNSEEN_PLAN) ? Mode.PLAN : null;
  }

  static PlinthException malformed(String why) {
    return new PlinthException(
        "the hook's input cannot be used ("
            + why
            + "), so the call is blocked. Check that `plinth hook` names the agent that calls it.");
  }

  private static String required(Json object, String name) {
    String text = text(object.fields().getOrDefault(name, ""), name);
    if (text.isEmpty()) {
      throw malformed(name + " is missing");
    }
    return text;
  }

  private static String text(@Nullable Object value, String name) {
    if (value instanceof String text && text.indexOf('\0') < 0) {
      return text;
    }
    throw malformed(name + " is not a string, or holds a NUL");
  }
}
