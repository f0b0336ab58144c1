package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.base.SafeText;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The denials and hints of one call. Adding never waits for the caller, who may have stopped
 * reading, and what is kept is bounded however much is added.
 */
final class Notices {
  private static final int MAX_LINES_PER_RULE = 10;
  private static final int MAX_LINES = 50;
  private static final int MAX_KEPT = 200;
  private static final int MAX_HINTS = 20;
  private static final int MAX_RESOURCE_CHARACTERS = 500;

  /** Lets the command finish its own message about the error, so that lines do not interleave. */
  private static final Duration DELAY = Duration.ofMillis(300);

  private record Key(String rule, String resource) {}

  private final Consumer<String> sink;
  private final Map<Key, CallResult.Refusal> kept = new LinkedHashMap<>();
  private final Map<String, Integer> linesByRule = new HashMap<>();
  private final Map<String, Integer> foldedByRule = new TreeMap<>();
  private final Set<String> hints = new LinkedHashSet<>();
  private final List<String> unsent = new ArrayList<>();
  private final Object sending = new Object();
  private int lines;
  private long total;
  private boolean closed;

  Notices(Consumer<String> sink) {
    this.sink = sink;
  }

  /** Returns whether the denial gets a line, being neither a repeat nor one too many. */
  synchronized boolean deny(Denial raw) {
    Denial denial = masked(raw);
    total++;
    Key key = new Key(denial.rule(), denial.resource());
    if (kept.computeIfPresent(
            key, (same, old) -> new CallResult.Refusal(old.denial(), old.count() + 1))
        != null) {
      return false;
    }
    int earlier = linesByRule.getOrDefault(denial.rule(), 0);
    boolean told = lines < MAX_LINES && earlier < MAX_LINES_PER_RULE;
    if (told || kept.size() < MAX_KEPT) {
      kept.put(key, new CallResult.Refusal(denial, 1));
    }
    if (told) {
      lines++;
      linesByRule.put(denial.rule(), earlier + 1);
      say(describe(denial));
    } else if (foldedByRule.size() < MAX_LINES || foldedByRule.containsKey(denial.rule())) {
      foldedByRule.merge(denial.rule(), 1, Integer::sum);
    }
    return told;
  }

  synchronized void hint(String text) {
    if (hints.size() < MAX_HINTS && hints.add(text)) {
      say(text);
    }
  }

  synchronized void say(String text) {
    if (closed) {
      return;
    }
    if (unsent.isEmpty()) {
      var unused = Background.after(DELAY, this::send);
    }
    unsent.add("plinth: " + text.lines().map(SafeText::line).collect(Collectors.joining(" ")));
  }

  synchronized List<CallResult.Refusal> refusals() {
    return List.copyOf(kept.values());
  }

  /** Every refusal, with repeats and those that were not kept. */
  synchronized long total() {
    return total;
  }

  synchronized List<String> hints() {
    return List.copyOf(hints);
  }

  /** Sends what is left, which may block. The caller gets no line after this. */
  void close(@Nullable String lastLine) {
    synchronized (this) {
      foldedByRule.forEach(
          (rule, count) -> say(count + " more denials under rule " + rule + " are not shown."));
      if (lastLine != null) {
        say(lastLine);
      }
      closed = true;
    }
    send();
  }

  private void send() {
    synchronized (sending) {
      for (List<String> batch = batch(); !batch.isEmpty(); batch = batch()) {
        try {
          batch.forEach(sink);
        } catch (UncheckedIOException e) {
          // The caller has gone; the report and the ledger still tell.
        }
        sent(batch.size());
      }
    }
  }

  private synchronized List<String> batch() {
    return List.copyOf(unsent);
  }

  private synchronized void sent(int count) {
    unsent.subList(0, count).clear();
  }

  /** A refused command or URL is quoted, and these lines end up in logs and reports. */
  private static Denial masked(Denial denial) {
    String resource = Secrets.mask(denial.resource());
    return resource.equals(denial.resource())
        ? denial
        : new Denial(
            denial.kind(),
            resource,
            denial.rule(),
            Secrets.mask(denial.reason()),
            Secrets.mask(denial.remedy()));
  }

  private static String describe(Denial denial) {
    String resource = denial.resource();
    if (resource.length() > MAX_RESOURCE_CHARACTERS) {
      resource = resource.substring(0, MAX_RESOURCE_CHARACTERS) + "...";
    }
    String reason = denial.reason().endsWith(".") ? denial.reason() : denial.reason() + ".";
    String kind = denial.kind().name().toLowerCase(Locale.ROOT);
    String what =
        resource.startsWith("git ") && kind.equals("git") ? resource : kind + " " + resource;
    String line = "denied %s (rule %s): %s %s";
    return SafeText.line(
        line.formatted(what, denial.rule(), reason, denial.remedy()).stripTrailing());
  }
}
