package dev.plinth.supervisor.approval;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.Palette.Ink;
import dev.plinth.supervisor.base.SafeText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The text of a prompt. Nothing that a command chose reaches the terminal unescaped. */
final class PromptText {
  private static final String BAR = "| ";
  private static final int MAX_DETAILS = 12;
  private static final int MAX_FIELD_CHARACTERS = 400;
  private static final int MAX_DIFF_LINES = 20_000;
  private static final int MAX_DIFF_COLUMNS = 20_000;
  private static final int FEWEST_ROWS = 8;
  private static final int MAX_ROWS = 40;

  /** The rows that the rest of a prompt needs. */
  private static final int FRAME_ROWS = 13;

  private final Prompt prompt;
  private final Palette palette;
  private final int width;
  private final int room;
  private boolean cut;

  PromptText(Prompt prompt, Palette palette, int columns, int rows) {
    this.prompt = prompt;
    this.palette = palette;
    width = columns > 0 ? Math.max(20, columns) : 80;
    room = Math.max(FEWEST_ROWS, Math.min(MAX_ROWS, (rows > 0 ? rows : 24) - FRAME_ROWS));
  }

  /** Whether the last rendering left something out. */
  boolean isCut() {
    return cut;
  }

  String render(boolean whole) {
    cut = false;
    Question question = prompt.question();
    StringBuilder text = new StringBuilder("\n");
    String effect = SafeText.line(question.effect());
    text.append(
        palette.paint(
            Ink.YELLOW, "Plinth asks: " + SafeText.line(question.tool()) + " (" + effect + ")"));
    text.append('\n');
    for (String row : whole ? body(true) : bounded(body(false), room)) {
      text.append("  ").append(row).append('\n');
    }
    text.append(field("reason", question.reason(), whole));
    List<String> details = question.details();
    for (String detail : whole ? details : bounded(details, MAX_DETAILS)) {
      text.append(field("", detail, whole));
    }
    Duration timeout = prompt.timeout();
    text.append(field("cwd", OsText.of(prompt.directory()), whole));
    text.append(field("timeout", timeout == null ? "none" : Durations.show(timeout), whole));
    text.append(field("session", prompt.sessionId(), whole));
    if (prompt.choices().contains(Answer.SESSION)) {
      String grants =
          question.grants().stream().map(Grant::toString).collect(Collectors.joining(", "));
      text.append(field("covers", grants, whole));
    }
    return text.toString();
  }

  /** The keys on offer, wrapped between them. */
  String keys(Map<String, String> labels) {
    StringBuilder text = new StringBuilder();
    int used = 0;
    for (Map.Entry<String, String> key : labels.entrySet()) {
      String label = SafeText.line(key.getValue());
      int length = key.getKey().length() + label.length() + 5;
      if (used > 0 && used + length >= width) {
        text.append('\n');
        used = 0;
      }
      text.append("  ")
          .append(palette.paint(Ink.BOLD, "[" + key.getKey() + "]"))
          .append(' ')
          .append(label);
      used += length;
    }
    return text + "\n> ";
  }

  private List<String> body(boolean whole) {
    List<String> rows = new ArrayList<>();
    // Each row starts with a bar, so that no line of a command can pass for a line of the prompt.
    for (String line : masked(prompt.question().subject(), whole).split("\n", -1)) {
      List<String> pieces = wrap(SafeText.line(line), width - 2 - BAR.length());
      for (int i = 0; i < pieces.size(); i++) {
        rows.add(
            palette.paint(Ink.DIM, i == 0 ? BAR : "+ ") + palette.paint(Ink.BOLD, pieces.get(i)));
      }
    }
    Question.Edit edit = prompt.question().edit();
    if (edit != null) {
      byte[] before = OsText.encode(edit.before());
      byte[] after = OsText.encode(edit.after());
      List<String> all =
          new Diff(palette, MAX_DIFF_LINES, MAX_DIFF_COLUMNS).lines(edit.path(), before, after);
      List<String> brief =
          new Diff(palette, MAX_DIFF_LINES, width * 2).lines(edit.path(), before, after);
      cut |= !whole && !brief.equals(all);
      rows.addAll(whole ? all : brief);
    }
    return rows;
  }

  /** Secrets stay off the screen until the person asks to see everything. */
  private String masked(String text, boolean whole) {
    String shown = whole ? text : Secrets.maskForApproval(text);
    cut |= !shown.equals(text);
    return shown;
  }

  /** Keeps both ends, as either may hold what matters. */
  private List<String> bounded(List<String> rows, int most) {
    if (rows.size() <= most) {
      return rows;
    }
    cut = true;
    int tail = most / 3;
    int head = most - tail - 1;
    List<String> kept = new ArrayList<>(rows.subList(0, head));
    kept.add("... " + (rows.size() - head - tail) + " more lines not shown ...");
    kept.addAll(rows.subList(rows.size() - tail, rows.size()));
    return kept;
  }

  private String field(String name, String value, boolean whole) {
    String shown = SafeText.line(masked(value, whole));
    if (!whole && shown.length() > MAX_FIELD_CHARACTERS) {
      cut = true;
      shown = shown.substring(0, MAX_FIELD_CHARACTERS) + "...";
    }
    String label = "  " + palette.paint(Ink.DIM, name + " ".repeat(9 - name.length()));
    return label + String.join("\n" + " ".repeat(11), wrap(shown, width - 11)) + "\n";
  }

  private static List<String> wrap(String text, int columns) {
    List<String> pieces = new ArrayList<>();
    int start = 0;
    int used = 0;
    int afterSpace = 0;
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      // Counting every character that might be wide as wide can only wrap early.
      used += point < 0x1100 ? 1 : 2;
      if (used > columns) {
        at = afterSpace > start + columns / 2 ? afterSpace : at;
        pieces.add(text.substring(start, at));
        start = at;
        used = 0;
      } else {
        at += Character.charCount(point);
        afterSpace = point == ' ' ? at : afterSpace;
      }
    }
    pieces.add(text.substring(start));
    return pieces;
  }
}
