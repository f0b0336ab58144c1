package dev.plinth.supervisor.pipeline.bash;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds words from their pieces, then expands braces and a tilde and finds globs. */
final class Fields {
  private static final String SPECIAL = "\\{},*?[~";
  private static final int MAX_ALTERNATIVES = 256;

  private final ScriptAnalysis reading;
  private final ShellState scope;
  private final boolean splits;
  private final List<Word> words = new ArrayList<>();

  /** The word so far, with a backslash before each special character that was quoted. */
  private final StringBuilder pending = new StringBuilder();

  private boolean started;
  private boolean holdsGlob;

  Fields(ScriptAnalysis reading, ShellState scope, boolean splits) {
    this.reading = reading;
    this.scope = scope;
    this.splits = splits;
  }

  void quoted(String text) {
    append(text, SPECIAL);
  }

  void bare(char c) {
    if (splits && (c == ' ' || c == '\t' || c == '\n')) {
      if (c == '\n') {
        reading.unclear("the end of one of its lines could not be told");
      }
      endWord();
    } else {
      append(String.valueOf(c), "\\");
    }
  }

  /** Adds the result of an expansion, or its source if the result is not known. */
  void value(@Nullable Word value, String source, boolean bare) {
    boolean split = bare && splits;
    if (value == null || !value.isFixed() || (split && !scope.splitsUsually())) {
      quoted(Word.GAP + source);
    } else if (!value.isLiteral()) {
      holdsGlob = true;
      append(value.text(), "\\{},~");
    } else if (split) {
      for (char c : value.text().toCharArray()) {
        if (c == ' ' || c == '\t' || c == '\n') {
          endWord();
        } else {
          append(String.valueOf(c), "\\{},~");
        }
      }
    } else {
      quoted(value.text());
    }
  }

  private void append(String text, String escaped) {
    reading.spend(text.length());
    started = true;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      pending.append(escaped.indexOf(c) >= 0 ? "\\" : "").append(c);
    }
  }

  void endWord() {
    if (started) {
      String word = pending.toString();
      List<String> alternatives = splits && word.indexOf('{') >= 0 ? braces(word) : List.of(word);
      if (alternatives.isEmpty()) {
        words.add(Word.gap(finish(word).text()));
      }
      for (String alternative : alternatives) {
        if (!alternative.isEmpty() || word.isEmpty()) {
          words.add(finish(alternative));
        }
      }
    }
    pending.setLength(0);
    started = false;
    holdsGlob = false;
  }

  List<Word> words() {
    return words;
  }

  /** Empty if there are too many to list. */
  private List<String> braces(String word) {
    List<String> done = new ArrayList<>();
    Deque<String> open = new ArrayDeque<>(List.of(word));
    while (!open.isEmpty()) {
      if (done.size() + open.size() > MAX_ALTERNATIVES) {
        return List.of();
      }
      String next = open.pop();
      reading.spend(next.length());
      List<String> expanded = Braces.expandOne(next, MAX_ALTERNATIVES + 1);
      if (expanded.isEmpty()) {
        done.add(next);
      }
      for (int i = expanded.size() - 1; i >= 0; i--) {
        open.push(expanded.get(i));
      }
    }
    return done;
  }

  private Word finish(String word) {
    StringBuilder text = new StringBuilder();
    int at = 0;
    if (word.startsWith("~")) {
      at = (word + "/").indexOf('/');
      text.append(tilde(word.substring(1, at)));
    }
    boolean glob = false;
    int lastBracket = word.lastIndexOf(']');
    for (; at < word.length(); at++) {
      char c = word.charAt(at);
      glob |= c == '*' || c == '?' || (c == '[' && at < lastBracket);
      text.append(c == '\\' && at + 1 < word.length() ? word.charAt(++at) : c);
    }
    if (text.indexOf(String.valueOf(Word.GAP)) >= 0) {
      return Word.unknown(text.toString());
    }
    return new Word(
        text.toString(), glob && (splits || holdsGlob) ? Word.Form.GLOB : Word.Form.LITERAL);
  }

  private String tilde(String user) {
    boolean own = user.isEmpty() || Word.literal(user).equals(scope.valueOf("USER"));
    Word place = own ? scope.valueOf("HOME") : user.equals("+") ? scope.valueOf("PWD") : null;
    return place == null ? Word.GAP + "~" + user : place.text();
  }
}
