package dev.plinth.supervisor.pipeline.windows.syntax;

import dev.plinth.supervisor.base.windows.CommandLines;
import dev.plinth.supervisor.base.windows.PercentExpansion;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement.Link;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one line as {@code cmd /c} does. */
public final class CmdParser {
  private static final String SEPARATORS = " \t,;=";
  private static final String WORD = "(?:\"[^\"]*+\"|[^\\s\"=&|<>()])++";
  private static final Pattern CONDITION =
      Pattern.compile(
          "(?i)if\\s+(?:/i\\s+)?(?:not\\s+)?(?:(?:exist|defined|errorlevel|cmdextversion)\\s+W|W\\s*==\\s*W|W\\s+(?:equ|neq|lss|leq|gtr|geq)\\s+W)|else(?=[\\s(])"
              .replace("W", WORD));
  private static final Pattern LOOP = Pattern.compile("(?i)for\\s[^(]*\\((.*?)\\)\\s*do(?=[\\s(])");
  private static final Pattern REDIRECTION =
      Pattern.compile("(?:(?<![^\\s,;=&|()\"])\\d)?(>>?|<)(&\\d)?");
  private static final Pattern OPERAND = Pattern.compile("(?:\"[^\"]*+\"?|[^ \\t,;=\"])++");

  private final String line;
  private final int nesting;
  private final List<Statement> statements = new ArrayList<>();
  private final Set<String> doubts = new LinkedHashSet<>();
  private int at;
  private int depth;
  private boolean branching;

  private CmdParser(String line, int nesting) {
    this.line = line;
    this.nesting = nesting;
  }

  public static Parsed parse(String text, WindowsVariables variables, String directory) {
    CmdParser parser = new CmdParser(PercentExpansion.expand(text, variables, directory), 0);
    parser.readLine();
    return new Parsed(parser.statements, List.copyOf(parser.doubts));
  }

  private void readLine() {
    doubtIf(
        line.indexOf(PercentExpansion.UNKNOWN) >= 0 || line.matches("(?s).*![^\\s!]+!.*"),
        "it uses a variable");
    doubtIf(
        line.matches("(?s).*[\\p{Cc}\\p{Z}\u00ff&&[^ \\t\\x00]].*"),
        "it holds a control character or an unusual space");
    Link link = Link.ALWAYS;
    while (at < line.length()) {
      char next = line.charAt(at);
      if (next == '&' || next == '|' || next == '\n') {
        link = readOperator(next);
      } else if (next == '(' || (next == ')' && depth > 0)) {
        depth += next == '(' ? 1 : -1;
        branching = true;
        at++;
      } else if (next == '@' || SEPARATORS.indexOf(next) >= 0) {
        at++;
      } else if (!readKeyword()) {
        readCommand(link);
      }
    }
    doubtIf(depth > 0, "a parenthesis is not closed");
  }

  private Link readOperator(char operator) {
    boolean doubled = line.startsWith("" + operator + operator, at);
    at += doubled ? 2 : 1;
    if (operator == '|') {
      // Each side of a pipe goes to a new cmd, which reads what the carets had protected.
      doubtIf(!doubled && line.contains("^"), "cmd reads the escapes in a pipeline twice");
      return doubled ? Link.PERHAPS : Link.PIPED;
    }
    return doubled ? Link.ON_SUCCESS : Link.ALWAYS;
  }

  /** Skips the head of a branch or loop, so that the command after it is seen. */
  private boolean readKeyword() {
    Matcher head = lookingAt(CONDITION);
    if (head == null) {
      head = lookingAt(LOOP);
      if (head != null && head.group(1).strip().matches("['`].*['`]")) {
        String quoted = head.group(1).strip();
        readAgain(quoted.substring(1, quoted.length() - 1).replace("^", ""));
      }
    }
    if (head == null) {
      return false;
    }
    doubts.add("it holds a branch or a loop");
    branching = true;
    at = head.end();
    return true;
  }

  private void readCommand(Link link) {
    StringBuilder text = new StringBuilder();
    List<Token> reads = new ArrayList<>();
    List<Token> writes = new ArrayList<>();
    while (!endsCommand()) {
      Matcher redirection = lookingAt(REDIRECTION);
      if (redirection == null) {
        text.append(readPiece());
        continue;
      }
      at = redirection.end();
      if (redirection.group(2) == null) {
        (redirection.group(1).equals("<") ? reads : writes).add(readTarget());
      }
    }
    String command = text.toString();
    boolean piped = link == Link.PIPED || (line.startsWith("|", at) && !line.startsWith("||", at));
    if (piped && command.replaceAll("\"[^\"]*\"", "").matches("(?s).*[&|<>].*")) {
      readAgain(command);
    }
    add(command, reads, writes, branching && link != Link.PIPED ? Link.PERHAPS : link);
  }

  private void add(String command, List<Token> reads, List<Token> writes, Link link) {
    Matcher name = OPERAND.matcher(command);
    List<Token> words = new ArrayList<>();
    List<Token> operands = new ArrayList<>();
    if (name.find()) {
      // A switch may follow a bare name without a space.
      int slash = name.group().contains("\"") ? -1 : name.group().indexOf('/');
      int end = slash > 0 ? name.start() + slash : name.end();
      String rest = command.substring(end);
      words.add(token(command.substring(name.start(), end).replace("\"", "")));
      CommandLines.split(rest).forEach(word -> words.add(token(word)));
      OPERAND
          .matcher(rest)
          .results()
          .forEach(operand -> operands.add(token(operand.group().replace("\"", ""))));
      doubtIf(
          name.group().matches("(?s).+\".+") || name.group().startsWith(":"),
          "a command's name is written in an unusual way");
      doubtIf(
          rest.matches("(?s).*(\\\\\"|\\S\"\"|\"\"\\S).*"),
          "programs read its quotation marks in different ways");
    }
    statements.add(new Statement(words, operands, reads, writes, link));
  }

  private Token readTarget() {
    while (at < line.length() && SEPARATORS.indexOf(line.charAt(at)) >= 0) {
      at++;
    }
    StringBuilder target = new StringBuilder();
    while (!endsCommand() && (SEPARATORS + "<>").indexOf(line.charAt(at)) < 0) {
      target.append(readPiece());
    }
    doubtIf(target.isEmpty(), "a redirection has no target");
    return token(target.toString().replace("\"", ""));
  }

  /** A whole quotation, an escaped character or a plain one. */
  private String readPiece() {
    int start = at++;
    if (line.charAt(start) == '"') {
      int close = line.indexOf('"', at);
      doubtIf(close < 0, "a quotation is not closed");
      at = close < 0 ? line.length() : close + 1;
    } else if (line.charAt(start) == '^' && at < line.length()) {
      doubtIf(line.charAt(at) == '"', "a quotation mark is escaped");
      start = at++;
    }
    return line.substring(start, at);
  }

  private boolean endsCommand() {
    return at == line.length()
        || "&|\n".indexOf(line.charAt(at)) >= 0
        || (depth > 0 && line.charAt(at) == ')');
  }

  private void readAgain(String text) {
    if (nesting < 2) {
      CmdParser inner = new CmdParser(text, nesting + 1);
      inner.branching = true;
      inner.readLine();
      statements.addAll(inner.statements);
    }
  }

  private Token token(String text) {
    // A loop's variable is one letter after a percent sign.
    boolean unknown =
        text.indexOf(PercentExpansion.UNKNOWN) >= 0
            || text.matches("(?s).*![^\\s!]+!.*")
            || (branching && text.contains("%"));
    return new Token(
        text.replace(PercentExpansion.UNKNOWN, '%'),
        unknown ? Token.Kind.UNKNOWN : Token.Kind.LITERAL);
  }

  private @Nullable Matcher lookingAt(Pattern pattern) {
    Matcher matcher = pattern.matcher(line).region(at, line.length()).useTransparentBounds(true);
    return matcher.lookingAt() ? matcher : null;
  }

  private void doubtIf(boolean condition, String doubt) {
    if (condition) {
      doubts.add(doubt);
    }
  }
}
