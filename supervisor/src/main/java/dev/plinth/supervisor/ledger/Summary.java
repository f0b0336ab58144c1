package dev.plinth.supervisor.ledger;

import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What ran, what changed and what was refused, in bounded memory. */
public final class Summary {
  private static final int MAX_DISTINCT = 10_000;
  private static final int MAX_WORKSPACES = 20;

  /** With the prompt that follows, a terminal's usual 24. */
  private static final int MAX_ROWS = 23;

  private final Map<String, Tally> sections = new LinkedHashMap<>();
  private final Tally outcomes = new Tally();
  private final Tally ran = section("ran");
  private final Tally failed = section("failed");
  private final Tally changed = section("changed");
  private final Tally refused = section("refused");
  private final Tally answers = section("answers");
  private final Tally commits = section("commits");
  private final Tally pushes = section("pushes");
  private final Tally hosts = section("hosts");
  private final Tally allowed = section("allowed");
  private final Tally undone = section("undone");

  /** The command that allows each refusal, where there is one. */
  private final Map<String, String> remedies = new HashMap<>();

  /** The first old value and the last new one, by repository and ref. */
  private final Map<List<String>, List<String>> refs = new LinkedHashMap<>();

  private final Set<String> workspaces = new LinkedHashSet<>();
  private final Map<String, List<FileTotal>> totals = new HashMap<>();

  /** The latest change to each path, for workspaces whose journals say nothing. */
  private final Map<String, Map<String, String>> changes = new HashMap<>();

  private String first = "";
  private String last = "";

  public void add(Json record) {
    last = record.text("time");
    first = first.isEmpty() ? last : first;
    String subject = record.text("subject");
    switch (record.text("event")) {
      case "outcome" -> addOutcome(record, subject);
      case "answer" -> answers.add(record.text("answer") + ": " + subject);
      case "denial" -> addDenial(record);
      case "job" -> addChanges(record);
      case "git" -> addRef(record);
      case "push" ->
          pushes.add(
              shortName(record.text("ref"))
                  + (record.text("new").isEmpty() ? " deleted on " : " to ")
                  + record.text("remote"));
      case "request" -> hosts.add(record.text("host").replaceFirst(":443$", ""));
      case "allow" -> allowed.add(record.text("key") + " " + record.text("value"));
      case "undo" ->
          undone.add(
              record.text("call") + " of " + String.join(" ", record.list("undoes", String.class)));
      default -> {}
    }
    if (!record.text("workspace").isEmpty() && workspaces.size() < MAX_WORKSPACES) {
      workspaces.add(record.text("workspace"));
    }
  }

  public Set<String> workspaces() {
    return workspaces;
  }

  /** Takes the net changes in a workspace, which say more than the ledger's lists. */
  public void addTotals(String workspace, List<FileTotal> files) {
    totals.put(workspace, files);
  }

  public Json json() {
    Json json = new Json().put("version", 1).put("from", first).put("to", last);
    json.put("calls", outcomes.total).put("outcomes", outcomes.json(Map.of()));
    sections.forEach(
        (name, tally) -> json.put(name, tally.json(name.equals("refused") ? remedies : Map.of())));
    return json.put("branches", branches())
        .put("files", files().stream().map(Summary::json).toList());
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
    SummaryScreen screen = new SummaryScreen();
    screen.add("Files", files().stream().map(this::describe).toList());
    List<String> newestFirst = new ArrayList<>(commits.counts.keySet());
    Collections.reverse(newestFirst);
    screen.add("Commits", newestFirst.stream().map(SafeText::line).toList());
    screen.add("Branches", branches().stream().map(SafeText::line).toList());
    screen.add("Pushes", pushes.lines(Map.of()));
    screen.add("Hosts", hosts.lines(Map.of()));
    screen.add("Failed", failed.lines(Map.of()));
    screen.add("Refused", refused.lines(remedies));
    screen.add("Allowed", allowed.lines(Map.of()));
    screen.add("Undone", undone.lines(Map.of()));
    screen.add(
        "Answers",
        answers.lines(Map.of()).stream().filter(line -> !line.startsWith("nobody:")).toList());
    lines.addAll(screen.lines(MAX_ROWS - lines.size()));
    return lines;
  }

  /** The largest changes first. */
  private List<FileTotal> files() {
    List<FileTotal> files = new ArrayList<>();
    totals.values().forEach(files::addAll);
    changes.forEach(
        (workspace, paths) -> {
          if (!totals.containsKey(workspace)) {
            paths.forEach((path, change) -> files.add(new FileTotal(path, change, -1, -1)));
          }
        });
    files.sort(
        Comparator.comparing((FileTotal file) -> -(file.added() + file.removed()))
            .thenComparing(FileTotal::path));
    return files;
  }

  private String describe(FileTotal file) {
    String prefix = workspaces.size() == 1 ? workspaces.iterator().next() + "/" : "";
    String name = file.path().substring(file.path().startsWith(prefix) ? prefix.length() : 0);
    return SafeText.line(
        file.change()
            + " "
            + name
            + (file.added() < 0 ? "" : "  +" + file.added() + " -" + file.removed()));
  }

  private static Json json(FileTotal file) {
    Json json = new Json().put("path", file.path()).put("change", file.change());
    return file.added() < 0 ? json : json.put("added", file.added()).put("removed", file.removed());
  }

  private List<String> branches() {
    List<String> lines = new ArrayList<>();
    refs.forEach(
        (key, values) -> {
          String name = shortName(key.get(1));
          String old = values.get(0);
          String now = values.get(1);
          if (name.equals("HEAD") && !old.equals(now)) {
            lines.add("switched from " + shortName(old) + " to " + shortName(now));
          } else if (!old.equals(now)) {
            lines.add(
                name
                    + (old.isEmpty()
                        ? " made"
                        : now.isEmpty() ? " deleted" : " moved from " + shortName(old)));
          }
        });
    return lines;
  }

  private static String shortName(String refOrId) {
    return refOrId.matches("\\p{XDigit}{40,}")
        ? refOrId.substring(0, 12)
        : refOrId.replaceFirst("^refs/(heads/)?", "");
  }

  private void addRef(Json record) {
    record.list("commits", String.class).forEach(commits::add);
    if (refs.size() < MAX_DISTINCT) {
      refs.merge(
          List.of(record.text("repository"), record.text("ref")),
          List.of(record.text("old"), record.text("new")),
          (earlier, later) -> List.of(earlier.get(0), later.get(1)));
    }
  }

  private void addDenial(Json record) {
    String what = record.text("resource") + " (" + record.text("rule") + ")";
    refused.add(what);
    if (!record.text("allow").isEmpty() && remedies.size() < MAX_DISTINCT) {
      remedies.put(LogLine.brief(what), record.text("allow"));
    }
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
    if (record.text("tool").equals("fetch") && record.flag("started")) {
      hosts.add(subject.replaceFirst("(?s)^\\w+://(?:[^/@]*@)?([^/?#]*).*", "$1"));
    }
    addChanges(record);
  }

  private void addChanges(Json record) {
    for (String change : List.of("created", "modified", "deleted")) {
      for (String path : record.list(change, String.class)) {
        changed.add(change + " " + path);
        if (changed.counts.size() < MAX_DISTINCT) {
          changes
              .computeIfAbsent(record.text("workspace"), key -> new HashMap<>())
              .put(path, change);
        }
      }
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

    List<Json> json(Map<String, String> remedies) {
      return commonest().stream()
          .map(
              entry ->
                  new Json()
                      .put("what", entry.getKey())
                      .put("count", entry.getValue())
                      .put("allow", remedies.get(entry.getKey())))
          .toList();
    }

    /** A remedy follows its item, on a line of its own. */
    List<String> lines(Map<String, String> remedies) {
      return commonest().stream()
          .map(
              entry -> {
                String remedy = remedies.get(entry.getKey());
                return SafeText.line(entry.getKey())
                    + (entry.getValue() > 1 ? " x" + entry.getValue() : "")
                    + (remedy == null ? "" : "\n" + SafeText.line(remedy));
              })
          .toList();
    }
  }
}
