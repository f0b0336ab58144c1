package dev.plinth.supervisor.ledger;

import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Set;
import java.util.stream.Collectors;

/** A record as one line for people. */
public final class LogLine {
  private static final int MAX_CHARACTERS = 300;
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
  private static final Set<String> FRAME =
      Set.of("v", "seq", "time", "event", "session", "call", "workspace", "prev", "hash");

  private LogLine() {}

  public static String of(Json record) {
    String event = record.text("event");
    String subject = record.text("tool") + ": " + brief(record.text("subject"));
    String what =
        switch (event) {
          case "decision" ->
              "%s %s (%s, %s)"
                  .formatted(
                      record.text("decision"), subject, record.text("mode"), record.text("rule"));
          case "answer" -> record.text("answer") + " " + subject;
          case "denial" ->
              "%s %s (%s)"
                  .formatted(
                      record.text("kind"), brief(record.text("resource")), record.text("rule"));
          case "allow" ->
              record.text("key")
                  + " "
                  + brief(record.text("value"))
                  + (record.flag("saved") ? " (saved)" : "");
          case "outcome" -> outcome(record);
          default -> brief(ownFields(record));
        };
    String owner = record.text(record.fields().containsKey("call") ? "call" : "session");
    return SafeText.line(
        "%s  %-12s  %-8s  %s".formatted(localTime(record.text("time")), owner, event, what));
  }

  static String localTime(String instant) {
    return TIME.format(Instant.parse(instant).atZone(ZoneId.systemDefault()));
  }

  static String brief(String text) {
    return text.length() > MAX_CHARACTERS ? text.substring(0, MAX_CHARACTERS) + "..." : text;
  }

  private static String outcome(Json record) {
    long changed = record.number("changes");
    return "%s, status %d, %d ms%s"
        .formatted(
            record.text("outcome"),
            record.number("status"),
            record.number("wall_ms"),
            changed == 0 ? "" : ", paths changed: " + changed);
  }

  private static String ownFields(Json record) {
    return record.fields().entrySet().stream()
        .filter(field -> !FRAME.contains(field.getKey()))
        .map(field -> field.getKey() + "=" + field.getValue())
        .collect(Collectors.joining(" "));
  }
}
