package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.supervisor.pipeline.bash.SyntaxTree.Node;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves quotes, variables and substitutions in words. It reads the script's own text, because
 * the grammar overlooks substitutions in backquotes, here-documents and parameter expansions.
 */
final class Expander {
  private static final Pattern VARIABLE = Pattern.compile("(\\w+)(?::?[-?].*)?", Pattern.DOTALL);

  /** What surrounds the text that is being read. */
  private enum Quoting {
    NONE,
    DOUBLE,
    DOCUMENT
  }

  private final ScriptAnalysis reading;
  private final SyntaxTree tree;
  private final Statements statements;
  private final ShellState scope;
  private final String text;

  Expander(ScriptAnalysis reading, SyntaxTree tree, Statements statements, ShellState scope) {
    this.reading = reading;
    this.tree = tree;
    this.statements = statements;
    this.scope = scope;
    text = tree.text();
  }

  /** The arguments that these nodes give. The grammar sometimes cuts one word into several. */
  List<Word> words(List<Node> nodes) {
    Fields fields = new Fields(reading, scope, true);
    for (int first = 0; first < nodes.size(); ) {
      int last = first;
      while (last + 1 < nodes.size() && touch(nodes.get(last), nodes.get(last + 1))) {
        last++;
      }
      scan(nodes.get(first).start(), nodes.get(last).end(), Quoting.NONE, fields);
      fields.endWord();
      first = last + 1;
    }
    return fields.words();
  }

  boolean touch(Node left, Node right) {
    return left.end() <= right.start()
        && text.substring(left.end(), right.start()).replace("\\\n", "").isEmpty();
  }

  /** A value that is neither split nor matched against files, as in an assignment. */
  Word single(int start, int end) {
    return whole(start, end, Quoting.NONE);
  }

  Word document(int start, int end) {
    return whole(start, end, Quoting.DOCUMENT);
  }

  private Word whole(int start, int end, Quoting quoting) {
    Fields fields = new Fields(reading, scope, false);
    fields.quoted("");
    scan(start, end, quoting, fields);
    fields.endWord();
    return fields.words().get(0);
  }

  /** Returns the offset after the closing quote, or the end. */
  private int scan(int start, int end, Quoting quoting, Fields out) {
    reading.descend();
    boolean bare = quoting == Quoting.NONE;
    int at = start;
    while (at < end) {
      char c = text.charAt(at++);
      if (c == '"' && quoting == Quoting.DOUBLE) {
        break;
      } else if (c == '\\' && at < end) {
        at = escape(at, quoting, out);
      } else if (c == '$') {
        at = dollar(at, end, bare, out);
      } else if (c == '`') {
        at = backquotes(at, end, bare, out);
      } else if (!bare) {
        out.quoted(String.valueOf(c));
      } else if (c == '\'') {
        int close = closing(text, '\'', at, end, false);
        out.quoted(text.substring(at, close));
        at = close + 1;
      } else if (c == '"') {
        out.quoted("");
        at = scan(at, end, Quoting.DOUBLE, out);
      } else if ((c == '<' || c == '>') && text.startsWith("(", at)) {
        at = substitution(at - 1, end, null, false);
        out.quoted("/dev/fd/63");
      } else {
        out.bare(c);
      }
    }
    reading.ascend();
    return at;
  }

  private int escape(int at, Quoting quoting, Fields out) {
    char c = text.charAt(at);
    boolean escapes =
        quoting == Quoting.NONE
            || "$`\\".indexOf(c) >= 0
            || (c == '"' && quoting == Quoting.DOUBLE);
    if (c != '\n') {
      out.quoted(escapes ? String.valueOf(c) : "\\" + c);
    }
    return at + 1;
  }

  private int dollar(int at, int end, boolean bare, Fields out) {
    char c = at < end ? text.charAt(at) : ' ';
    if (c == '\'' && bare) {
      int close = closing(text, '\'', at + 1, end, true);
      out.quoted(AnsiEscapes.decode(text.substring(at + 1, close)));
      return close + 1;
    }
    if (c == '"' && bare) {
      return at;
    }
    if (c == '(' && (tree.substitutionAt(at - 1) != null || !text.startsWith("((", at))) {
      return substitution(at - 1, end, out, bare);
    }
    int stop;
    String name;
    if (c == '(' || c == '{') {
      int close = matching(at, end);
      // Quotes do not protect a substitution in here when the whole is quoted.
      scan(at + 1, close, Quoting.DOCUMENT, new Fields(reading, scope, false));
      Matcher simple = VARIABLE.matcher(text).region(at + 1, close);
      name = c == '{' && simple.matches() ? simple.group(1) : "";
      stop = Math.min(close + 1, end);
      if (c == '{' && name.isEmpty() && text.substring(at, close).contains("=")) {
        scope.set(text.substring(at + 1, endOfName(text, at + 1)), null, false);
      }
    } else {
      boolean special = Character.isDigit(c) || "@*#?$!-".indexOf(c) >= 0;
      stop = special ? at + 1 : Math.min(endOfName(text, at), end);
      name = text.substring(at, stop);
    }
    if (stop == at) {
      out.quoted("$");
    } else {
      Word value = scope.valueOf(name);
      boolean replaced = value != null && value.text().isEmpty() && stop - at > name.length() + 2;
      out.value(replaced ? null : value, text.substring(at - 1, stop), bare);
    }
    return stop;
  }

  private int substitution(int start, int end, @Nullable Fields out, boolean bare) {
    Node node = tree.substitutionAt(start);
    int stop = node != null ? node.end() : Math.min(matching(start + 1, end) + 1, end);
    Word output =
        node != null
            ? statements.sequence(node, scope.copy(), null)
            : reading.script(
                text.substring(start + 2, Math.max(start + 2, stop - 1)), scope.copy(), null);
    if (out != null) {
      out.value(trimmed(output), text.substring(start, stop), bare);
    }
    return stop;
  }

  private int backquotes(int start, int end, boolean bare, Fields out) {
    int close = closing(text, '`', start, end, true);
    String inner = text.substring(start, close).replaceAll("\\\\([$`\\\\])", "$1");
    Word output = reading.script(inner, scope.copy(), null);
    out.value(trimmed(output), "`" + inner + "`", bare);
    return close + 1;
  }

  private static @Nullable Word trimmed(@Nullable Word output) {
    return output == null ? null : output.withText(output.text().stripTrailing());
  }

  /** The offset of the next such quote, or the end. */
  static int closing(String text, char quote, int start, int end, boolean escapes) {
    int at = start;
    while (at < end && text.charAt(at) != quote) {
      at += escapes && text.charAt(at) == '\\' ? 2 : 1;
    }
    return Math.min(at, end);
  }

  /** The offset of the bracket that closes the one at the start, or the end. */
  private int matching(int start, int end) {
    char open = text.charAt(start);
    char close = open == '(' ? ')' : '}';
    int at = start;
    for (int depth = 0; at < end; at++) {
      char c = text.charAt(at);
      depth += c == open ? 1 : c == close ? -1 : 0;
      if (depth == 0) {
        break;
      }
      at += c == '\\' ? 1 : 0;
    }
    reading.spend(at - start);
    return Math.min(at, end);
  }

  static int endOfName(String text, int start) {
    int at = start;
    while (at < text.length()
        && text.charAt(at) < 0x80
        && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_')) {
      at++;
    }
    return at;
  }
}
