package dev.plinth.supervisor.ledger;

import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What ran, what changed and what was refused, in bounded memory. */
public final class Summary {
  private static final int MAX_DISTINCT = 10_000;
  private static final int MAX_SHOWN = 15;

  private final Map<String, Tally> sections = new LinkedHashMap<>();
  private final Tally outcomes = new Tally();
  private final Tally ran = section("ran");
  private final Tally failed = section("failed");
  private final Tally changed = section("changed");
  private final Tally refused = section("refused");
  private final Tally answers = section("answers");
  private String first = "";
  private String last = "";

  public void add(Json record) {
    last = record.text("time");
    first = first.isEmpty() ? last : first;
    String subject = record.text("subject");
    switch (record.text("event")) {
      case "outcome" -> addOutcome(record, subject);
      case "answer" -> answers.add(record.text("answer") + ": " + subject);
      case "denial" -> refused.add(record.text("resource") + " (" + record.text("rule") + ")");
      case "job" -> addChanges(record);
      default -> {}
    }
  }

  public Json json() {
    Json json = new Json().put("version", 1).put("from", first).put("to", last);
    json.put("calls", outcomes.total).put("outcomes", outcomes.json());
    sections.forEach((name, tally) -> json.put(name, tally.json()));
    return json;
  }

  public List<String> lines() {
    if (first.isEmpty()) {
      return List.of("Nothing is recorded for that.");
    }
    List<String> lines = new ArrayList<>();
    lines.add("From " + LogLine.localTime(first) + " to " + LogLine.localTime(last));
    lines.add(
        outcomes.commonest().stream()
            .map(entry -> ", " + entry.getValue() + " " + entry.getKey())
            .collect(Collectors.joining("", "Calls: " + outcomes.total + " in all", "")));
    sections.forEach((name, tally) -> lines.addAll(tally.lines(name)));
    return lines;
  }

  private void addOutcome(Json record, String subject) {
    String outcome = record.text("outcome");
    outcomes.add(outcome);
    if (record.flag("started") && record.text("tool").equals("sh")) {
      ran.add(subject);
    }
    if (record.number("status") != 0 && !outcome.equals("refused")) {
      failed.add(subject + " (" + outcome + ", status " + record.number("status") + ")");
    }
    addChanges(record);
  }

  private void addChanges(Json record) {
    for (String change : List.of("created", "modified", "deleted")) {
      record.list(change, String.class).forEach(path -> changed.add(change + " " + path));
    }
  }

  private Tally section(String name) {
    return sections.computeIfAbsent(name, key -> new Tally());
  }

  private static final class Tally {
    private final Map<String, Long> counts = new LinkedHashMap<>();
    private long total;

    void add(String text) {
      total++;
      String brief = LogLine.brief(text);
      boolean fits = counts.size() < MAX_DISTINCT || counts.containsKey(brief);
      counts.merge(fits ? brief : "(others)", 1L, Long::sum);
    }

    List<Map.Entry<String, Long>> commonest() {
      return counts.entrySet().stream()
          .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
          .toList();
    }

    List<Json> json() {
      return commonest().stream()
          .map(entry -> new Json().put("what", entry.getKey()).put("count", entry.getValue()))
          .toList();
    }

    List<String> lines(String name) {
      if (total == 0) {
        return List.of();
      }
      List<String> lines = new ArrayList<>();
      lines.add("");
      lines.add(Character.toUpperCase(name.charAt(0)) + name.substring(1) + " (" + total + ")");
      commonest().stream()
          .limit(MAX_SHOWN)
          .forEach(
              entry ->
                  lines.add("%6d  %s".formatted(entry.getValue(), SafeText.line(entry.getKey()))));
      if (counts.size() > MAX_SHOWN) {
        lines.add("        and " + (counts.size() - MAX_SHOWN) + " more; --json lists them");
      }
      return lines;
    }
  }
}
