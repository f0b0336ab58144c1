package dev.plinth.supervisor.agents.mcp;

import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Report;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A tool's bounded result, as fields and as text, since a client may show its model only one. */
final class ToolReply {
  private static final int MAX_DENIALS = 20;
  private static final int MAX_CHANGES = 50;
  private static final int MAX_FIELD_CHARACTERS = 1000;

  private final Map<String, Object> fields = new LinkedHashMap<>();
  private final List<String> lines = new ArrayList<>();
  private boolean failed;

  static ToolReply failure(String why) {
    return new ToolReply().fail(why);
  }

  ToolReply fail(String why) {
    failed = true;
    return text("message", clip(why));
  }

  /** The tool did as it was told, whatever status the command ended with. */
  ToolReply succeed() {
    failed = false;
    return this;
  }

  ToolReply put(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  /** Sets a field that is also part of the text. */
  ToolReply text(String name, String value) {
    return put(name, value).say(value);
  }

  ToolReply say(String line) {
    if (!line.isEmpty()) {
      lines.add(line);
    }
    return this;
  }

  /** Adds the call's report, and a line for each thing that Plinth has to say of it. */
  ToolReply report(CallResult result) {
    Json report = Report.of(result);
    List<Json> denials = report.list("denials", Json.class).stream().limit(MAX_DENIALS).toList();
    List<Json> changes = report.list("changes", Json.class);
    report
        .put("denials", denials)
        .put("changes", changes.stream().limit(MAX_CHANGES).toList())
        .put("changes_complete", result.changesComplete() && changes.size() <= MAX_CHANGES);
    report.fields().forEach((name, value) -> fields.put(name, clipped(value)));
    for (Json denial : denials) {
      say(
          "plinth: denied %s %s (rule %s): %s. %s"
              .formatted(
                  Stream.of("kind", "resource", "rule", "reason", "remedy")
                      .map(name -> SafeText.line(clip(denial.text(name))))
                      .toArray())
              .replaceFirst("^(plinth: denied git) git ", "$1 "));
    }
    Stream.concat(result.hints().stream(), Stream.ofNullable(result.outcome().message()))
        .forEach(hint -> say("plinth: " + SafeText.line(clip(hint))));
    failed |= result.exitStatus() != 0;
    return this;
  }

  CallToolResult result() {
    StringBuilder text = new StringBuilder();
    for (String line : lines) {
      text.append(text.isEmpty() || text.charAt(text.length() - 1) == '\n' ? "" : "\n")
          .append(line);
    }
    return CallToolResult.builder()
        .addTextContent(text.toString())
        .structuredContent(fields)
        .isError(failed)
        .build();
  }

  /** At most that many characters, without half of a pair. */
  static String prefix(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    return text.substring(0, Character.isHighSurrogate(text.charAt(most - 1)) ? most - 1 : most);
  }

  private static String clip(String text) {
    return text.length() <= MAX_FIELD_CHARACTERS
        ? text
        : prefix(text, MAX_FIELD_CHARACTERS) + "...";
  }

  private static Object clipped(Object value) {
    if (value instanceof Json object) {
      Map<String, Object> copy = new LinkedHashMap<>();
      object.fields().forEach((name, inner) -> copy.put(name, clipped(inner)));
      return copy;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(ToolReply::clipped).toList();
    }
    return value instanceof String text ? clip(text) : value;
  }
}
