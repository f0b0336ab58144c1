package dev.plinth.supervisor.pipeline.windows.syntax;

import dev.plinth.supervisor.base.windows.WindowsVariables;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A position in PowerShell text, and the reading of one word there. */
final class PowerShellWords {
  /** PowerShell takes typographic quotes and dashes for plain ones. */
  static final String SINGLE_QUOTES = "'\u2018\u2019\u201a\u201b";

  static final String DOUBLE_QUOTES = "\"\u201c\u201d\u201e";
  static final String DASHES = "-\u2013\u2014\u2015";

  private static final String ENDS_WORD = " \t\r\n;|&,(){}";
  private static final String ESCAPES = "0abefnrtv";
  private static final String ESCAPED = "\0\007\b\033\f\n\r\t\013";
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(?:\\{([^}]*)}|([\\p{L}\\p{N}_?:]+|[$^]))");

  /** Bare words that PowerShell may split, or take for a number: -a.b, ]a, 0x10, 1kb. */
  private static final Pattern SURPRISING =
      Pattern.compile(
          "(?is)(?!-\\d+$|--$|--[a-z][\\w=./:%@+-]*$|[1-9]\\d{0,8}$|0$)(?:["
              + DASHES
              + "\\]`+!:].*|\\.[$'\"].*|\\.?\\d[\\d.]*(?:e[-+]?\\d+)?[dlnsuy]*(?:[kmgtp]b)?|0[xb].*)");

  private final String text;
  private final WindowsVariables variables;
  private final Runnable block;
  final Set<String> doubts = new LinkedHashSet<>();
  int at;

  /** {@code block} reads the bracketed statements that begin at the position. */
  PowerShellWords(String text, WindowsVariables variables, Runnable block) {
    this.text = text;
    this.variables = variables;
    this.block = block;
  }

  boolean atEnd() {
    return at >= text.length();
  }

  boolean sees(String oneOf) {
    return !atEnd() && oneOf.indexOf(text.charAt(at)) >= 0;
  }

  boolean seesText(String whole) {
    return text.startsWith(whole, at);
  }

  /** Moves past the pattern if it is next. */
  @Nullable Matcher take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(Math.min(at, text.length()), text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher;
  }

  String since(int start) {
    return text.substring(start, Math.min(at, text.length()));
  }

  /** Reads a word. It always moves on. */
  Token word() {
    int start = at;
    Value value = new Value();
    if (sees("({")) {
      nested(value);
    } else if (sees(SINGLE_QUOTES + DOUBLE_QUOTES)) {
      quotation(value);
      // What follows at once is a member, an index or another argument.
      value.known &= atEnd() || sees(ENDS_WORD + ">");
    } else {
      bare(value);
      if (SURPRISING.matcher(since(start)).matches()) {
        doubts.add("PowerShell may read a word as something other than its text");
      }
    }
    if (!value.known) {
      doubts.add("it computes a value as it runs");
    }
    return value.known
        ? Token.literal(value.text.toString())
        : new Token(since(start), Token.Kind.UNKNOWN);
  }

  private void bare(Value value) {
    int start = at;
    value.known = !sees("@<" + ENDS_WORD);
    do {
      if (at == start && (seesText("@'") || seesText("@\""))) {
        hereString(value);
      } else if (sees(SINGLE_QUOTES + DOUBLE_QUOTES)) {
        quotation(value);
      } else if (sees("$")) {
        boolean first = at == start;
        variable(value);
        // Only at the start of a word do a member, an index and a redirection end a variable.
        value.known &= !(first && sees(".[>"));
      } else {
        // Whether > redirects within a word depends on what the word looks like.
        value.known &= !sees("<>");
        character(value);
      }
    } while (!atEnd() && !sees(ENDS_WORD));
  }

  private void quotation(Value value) {
    String quotes = sees(SINGLE_QUOTES) ? SINGLE_QUOTES : DOUBLE_QUOTES;
    boolean expands = quotes.equals(DOUBLE_QUOTES);
    at++;
    while (!atEnd()) {
      if (sees(quotes)) {
        at++;
        if (!sees(quotes)) {
          return;
        }
        value.text.append(text.charAt(at++));
      } else if (expands && sees("$")) {
        variable(value);
      } else if (expands) {
        character(value);
      } else {
        value.text.append(text.charAt(at++));
      }
    }
    value.known = false;
  }

  private void hereString(Value value) {
    value.known = false;
    int end = text.indexOf("\n" + text.charAt(at + 1) + "@", at);
    at = end < 0 ? at + 1 : end + 3;
  }

  private void character(Value value) {
    char c = text.charAt(at++);
    if (c == '`' && !atEnd()) {
      c = text.charAt(at++);
      // Windows PowerShell knows neither `e nor `u, and a line's end may continue it.
      value.known &= "eu\r\n".indexOf(c) < 0;
      c = ESCAPES.indexOf(c) < 0 ? c : ESCAPED.charAt(ESCAPES.indexOf(c));
    }
    value.text.append(c);
  }

  private void variable(Value value) {
    Matcher variable = take(VARIABLE);
    if (variable == null) {
      value.text.append(text.charAt(at++));
      if (sees("(")) {
        nested(value);
      }
      value.known &= !sees("{");
      return;
    }
    String name =
        Objects.requireNonNullElse(variable.group(1), variable.group(2)).toLowerCase(Locale.ROOT);
    String known =
        switch (name) {
          case "home" -> variables.get("USERPROFILE");
          case "profile" ->
              variables.get("USERPROFILE")
                  + "\\Documents\\PowerShell\\Microsoft.PowerShell_profile.ps1";
          default -> name.startsWith("env:") ? variables.publicValue(name.substring(4)) : null;
        };
    if (name.equals("profile")) {
      doubts.add("it uses a variable");
    }
    value.known &= known != null;
    value.text.append(known);
  }

  private void nested(Value value) {
    value.known = false;
    block.run();
  }

  private static final class Value {
    final StringBuilder text = new StringBuilder();
    boolean known = true;
  }
}
