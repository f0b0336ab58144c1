package dev.plinth.supervisor.pipeline.bash;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The text that the parser gets in place of a script. It has the script's length and structure, in
 * ASCII, so that byte offsets are character offsets. Words and operators are always read from the
 * script itself.
 *
 * <p>The parser never sees a here-document, only a plain redirection. Its scanner miscounts their
 * saved state and aborts the whole process on a long delimiter or many open ones.
 */
final class ParserInput {
  /** The body of a here-document, and whether its delimiter was quoted. */
  record Document(int start, int end, boolean literal) {}

  private record Pending(int operator, String delimiter, boolean literal, boolean indented) {}

  /** What the text at some point lies in. */
  private enum Within {
    CODE,
    QUOTES,
    EXPANSION,
    ARITHMETIC
  }

  private static final int MAX_SEPARATORS = 10_000;
  private static final char FILLER = '.';
  private static final String WORD_ENDS = " \t\n;&|()<>";

  private final String script;
  private final char[] text;
  private final Map<Integer, Document> documents = new HashMap<>();
  private final List<Pending> pending = new ArrayList<>();
  private final Deque<Within> open = new ArrayDeque<>(List.of(Within.CODE));

  private int separators;

  ParserInput(String script) {
    this.script = script;
    text = script.toCharArray();
    for (int at = 0; at < text.length; ) {
      at = follow(at);
    }
    for (int at = 0; at < text.length; at++) {
      simplify(at);
    }
  }

  String text() {
    return new String(text);
  }

  /** The here-documents, by the offset of their operator. */
  Map<Integer, Document> documents() {
    return documents;
  }

  /** Tracks quoting, to blank out here-documents and backquotes. Returns where to go on. */
  private int follow(int at) {
    char c = script.charAt(at);
    Within within = open.element();
    if (c == '\\' || script.startsWith("$$", at)) {
      return at + 2;
    } else if (c == '`') {
      int end = Math.min(Expander.closing(script, '`', at + 1, text.length, true) + 1, text.length);
      Arrays.fill(text, at, end, FILLER);
      return end;
    } else if (script.startsWith("${", at) || script.startsWith("$(", at)) {
      boolean sum = script.startsWith("((", at + 1);
      open.push(text[at + 1] == '{' ? Within.EXPANSION : sum ? Within.ARITHMETIC : Within.CODE);
      return at + 2;
    } else if (c == '"' && within != Within.QUOTES) {
      open.push(Within.QUOTES);
    } else if (closes(c, within) && open.size() > 1) {
      open.pop();
    } else if (c == '\'' && within != Within.QUOTES) {
      return Expander.closing(script, c, at + 1, text.length, script.startsWith("$", at - 1)) + 1;
    } else if (c == '(' && (within == Within.CODE || within == Within.ARITHMETIC)) {
      open.push(script.startsWith("((", at) ? Within.ARITHMETIC : within);
    } else if (within == Within.CODE) {
      return followCode(c, at);
    }
    return at + 1;
  }

  private static boolean closes(char c, Within within) {
    return c == (within == Within.QUOTES ? '"' : within == Within.EXPANSION ? '}' : ')');
  }

  private int followCode(char c, int at) {
    // The parser's time grows faster than the length of a pipeline, so refuse before it starts.
    if ("|&;\n".indexOf(c) >= 0 && ++separators > MAX_SEPARATORS) {
      throw new TooComplexException("it has more than " + MAX_SEPARATORS + " lines and operators");
    }
    if (c == '#' && (at == 0 || WORD_ENDS.indexOf(script.charAt(at - 1)) >= 0)) {
      return endOfLine(at);
    } else if (script.startsWith("<<<", at)) {
      return at + 3;
    } else if (script.startsWith("<<", at)) {
      return delimiter(at);
    }
    int next = at + 1;
    if (c == '\n') {
      for (Pending document : pending) {
        next = body(document, next);
      }
      pending.clear();
    }
    return next;
  }

  private int delimiter(int operator) {
    boolean indented = script.startsWith("-", operator + 2);
    int at = operator + (indented ? 3 : 2);
    while (script.startsWith(" ", at) || script.startsWith("\t", at)) {
      at++;
    }
    int start = at;
    StringBuilder word = new StringBuilder();
    while (at < text.length && WORD_ENDS.indexOf(script.charAt(at)) < 0) {
      char c = script.charAt(at++);
      if (c == '\'' || c == '"') {
        int close = Expander.closing(script, c, at, text.length, false);
        word.append(script, at, close);
        at = Math.min(close + 1, text.length);
      } else {
        word.append(c == '\\' && at < text.length ? script.charAt(at++) : c);
      }
    }
    Arrays.fill(text, operator + 1, start, ' ');
    Arrays.fill(text, start, at, FILLER);
    pending.add(new Pending(operator, word.toString(), word.length() < at - start, indented));
    return at;
  }

  private int body(Pending document, int start) {
    int line = start;
    int next = text.length;
    while (line < text.length) {
      int end = endOfLine(line);
      int first = line;
      while (document.indented && script.startsWith("\t", first)) {
        first++;
      }
      int after = first + document.delimiter.length();
      boolean closesSubstitution = open.size() > 1 && script.startsWith(")", after);
      if ((after == end || closesSubstitution) && script.startsWith(document.delimiter, first)) {
        next = closesSubstitution ? after : Math.min(end + 1, text.length);
        break;
      }
      line = Math.min(end + 1, text.length);
    }
    documents.put(document.operator, new Document(start, line, document.literal));
    Arrays.fill(text, start, next, ' ');
    return next;
  }

  private int endOfLine(int from) {
    int end = script.indexOf('\n', from);
    return end < 0 ? text.length : end;
  }

  /** Replaces a form that the grammar misreads by one of the same shape. */
  private void simplify(int at) {
    char c = text[at];
    char before = at == 0 ? '\n' : text[at - 1];
    char after = at + 1 < text.length ? text[at + 1] : '\n';
    // CR is part of a word for bash and a blank for the grammar.
    boolean foreign = c >= 0x7F || (c < ' ' && c != '\n' && c != '\t');
    boolean loneDollar = c == '$' && before != '$' && " \t\n;|&)/.,".indexOf(after) >= 0;
    if (foreign || loneDollar || (c == '\\' && Character.isLetter(after))) {
      text[at] = FILLER;
    } else if (c == '<' && after == '>') {
      text[at] = '>';
    } else if (c == '<') {
      for (int next = at + 1; next < text.length && text[next] == '<'; next++) {
        text[next] = ' ';
      }
    }
  }
}
