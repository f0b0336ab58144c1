package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.ledger.LedgerReader;
import dev.plinth.supervisor.session.Session;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A few lines on what a session changed and was refused, from its records in the ledger. */
final class ExitSummary {
  private static final int MAX_NAMED = 3;
  private static final int MAX_CHARACTERS = 100;

  private final Session session;
  private final Set<String> changed = new LinkedHashSet<>();
  private final Set<String> refs = new LinkedHashSet<>();
  private final Set<String> refused = new LinkedHashSet<>();

  private ExitSummary(Session session) {
    this.session = session;
  }

  static List<String> of(Session session, LedgerReader ledger) {
    ExitSummary summary = new ExitSummary(session);
    ledger.read(ledger.positionFor(() -> summary::isStart), summary::add);
    return summary.lines();
  }

  private boolean isStart(Json record) {
    return record.text("session").equals(session.id())
        && record.text("event").equals("session")
        && record.text("state").equals("started");
  }

  private void add(Json record) {
    if (!record.text("session").equals(session.id())) {
      return;
    }
    if (record.text("event").equals("denial")) {
      refused.add(shown(record.text("resource")) + " (" + record.text("rule") + ")");
    }
    if (record.text("event").equals("git") && record.text("ref").startsWith("refs/heads/")) {
      refs.add(shown(record.text("ref").substring("refs/heads/".length())));
    }
    record.list("created", String.class).forEach(path -> changed.add(shown(path)));
    record.list("modified", String.class).forEach(path -> changed.add(shown(path)));
    record.list("deleted", String.class).forEach(path -> changed.add(shown(path)));
  }

  private List<String> lines() {
    List<String> lines = new ArrayList<>();
    String option = " --session " + session.id();
    if (!changed.isEmpty()) {
      lines.add("changed " + some(changed) + ".");
    }
    if (!refs.isEmpty()) {
      lines.add(
          (refs.size() == 1 ? "moved the branch " : "moved the branches ") + some(refs) + ".");
    }
    if (!lines.isEmpty()) {
      lines.add(
          "`plinth diff%s` lists the changes, and `plinth undo%1$s%2$s` takes them back."
              .formatted(option, refs.isEmpty() ? "" : " --git"));
    }
    if (!refused.isEmpty()) {
      lines.add("refused " + some(refused) + ". See `plinth log" + option + "`.");
    }
    return lines;
  }

  private String shown(String resource) {
    String root = OsText.of(session.workspace()) + "/";
    String name = resource.startsWith(root) ? resource.substring(root.length()) : resource;
    return name.length() > MAX_CHARACTERS ? name.substring(0, MAX_CHARACTERS) + "..." : name;
  }

  private static String some(Set<String> all) {
    String named = all.stream().limit(MAX_NAMED).collect(Collectors.joining(", "));
    return all.size() > MAX_NAMED ? named + " and more" : named;
  }
}
