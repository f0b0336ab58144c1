package dev.plinth.supervisor.pipeline.windows.syntax;

import static dev.plinth.supervisor.pipeline.windows.syntax.PowerShellWords.DASHES;
import static dev.plinth.supervisor.pipeline.windows.syntax.PowerShellWords.DOUBLE_QUOTES;
import static dev.plinth.supervisor.pipeline.windows.syntax.PowerShellWords.SINGLE_QUOTES;

import dev.plinth.supervisor.base.windows.CommandLines;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Understands pipelines of commands with literal arguments. Everything else is a doubt, though the
 * commands inside it are still found, so that deny rules and the floor see them.
 */
public final class PowerShellParser {
  private static final String ENDS = "(?=[\\s;|&)}]|\\z)";
  private static final Pattern BLANK =
      Pattern.compile("(?:[ \\t]|`\\r?\\n|(?s:<#.*?#>)|#[^\\r\\n]*+)*+");
  private static final Pattern SEPARATOR = Pattern.compile("&&|\\|\\||[|;\\r\\n]");
  private static final Pattern REDIRECTION = Pattern.compile("[*1-6]?>(?:(&[12])|>)?");
  private static final Pattern NULL = Pattern.compile("(?i)\\$null" + ENDS);
  private static final Pattern CONSTANT =
      Pattern.compile("(?i)\\$(?:true|false|LASTEXITCODE)" + ENDS);
  private static final Pattern PARAMETER =
      Pattern.compile("[" + DASHES + "]([A-Za-z_?][\\w-]*+(?::|" + ENDS + "))");
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?:\\[[\\w.]+])?\\$[\\w:.{}]+[ \\t]*[-+*/%]?=");
  private static final Pattern VERBATIM = Pattern.compile("--%[ \\t]([^|\\r\\n]*)");
  private static final Pattern HANDS_ON =
      Pattern.compile(
          "(?i)(?:return|throw|exit(?![ \\t]*+(?:\\d+|\\$LASTEXITCODE)?[ \\t]*(?:[;\\r\\n]|\\z)))(?![\\w-])");
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?i)begin|break|catch|class|clean|configuration|continue|data|define|do|dynamicparam|else|elseif|end|enum|filter|finally|for|foreach|from|function|hidden|if|in|inlinescript|parallel|param|process|return|sequence|static|switch|throw|trap|try|until|using|var|while|workflow");
  private static final Pattern NAME =
      Pattern.compile("[A-Za-z_%?~/\\\\][\\w.:~/\\\\-]*|\\.\\.?[\\\\/][\\w.~/\\\\-]+");
  private static final Pattern FILE_METHOD =
      Pattern.compile(
          "(?i)\\[(?:System\\.)?IO\\.(?:File|Directory)]::(?:Write|Append|Create|Delete|Move|Replace|Set|OpenWrite)\\w*\\([ \\t]*");

  private final PowerShellWords source;
  private final List<Statement> statements = new ArrayList<>();
  private int depth;

  private PowerShellParser(String text, WindowsVariables variables) {
    source = new PowerShellWords(text, variables, this::readBlock);
  }

  public static Parsed parse(String text, WindowsVariables variables) {
    PowerShellParser parser = new PowerShellParser(text, variables);
    parser.doubtIf(
        text.matches("(?s).*[\\p{Cc}\\p{Cf}\\p{Z}&&[^ \\t\\r\\n]].*"),
        "it holds a control character or an unusual space");
    parser.doubtIf(text.matches("(?is).*#requires.*"), "#requires can load a module");
    parser.readStatements();
    return new Parsed(parser.statements, List.copyOf(parser.source.doubts));
  }

  private void readBlock() {
    if (++depth > Parsed.MAX_DEPTH) {
      throw new TooComplexException("it nests more than " + Parsed.MAX_DEPTH + " deep");
    }
    source.at++;
    readStatements();
    source.at++;
    depth--;
  }

  private void readStatements() {
    Link link = Link.ALWAYS;
    for (source.take(BLANK);
        !source.atEnd() && !(depth > 0 && source.sees(")}"));
        source.take(BLANK)) {
      Matcher separator = source.take(SEPARATOR);
      if (separator != null) {
        link =
            switch (separator.group()) {
              case "&&" -> Link.ON_SUCCESS;
              case "||" -> Link.PERHAPS;
              case "|" -> Link.PIPED;
              case ";" -> Link.ALWAYS;
              // A line may end after an operator.
              default -> link;
            };
      } else if (source.take(ASSIGNMENT) != null || source.take(HANDS_ON) != null) {
        doubt("it sets a variable or hands a value on");
      } else {
        readStatement(depth > 0 && link != Link.PIPED ? Link.PERHAPS : link);
        link = Link.ALWAYS;
      }
    }
  }

  private void readStatement(Link link) {
    List<Token> words = new ArrayList<>();
    List<Token> writes = new ArrayList<>();
    boolean command = readHead(words, writes, link);
    for (source.take(BLANK); !endsStatement(); source.take(BLANK)) {
      Matcher redirection = source.take(REDIRECTION);
      if (redirection == null) {
        doubtIf(!command, "it holds an expression");
        readArgument(words);
      } else if (redirection.group(1) == null) {
        source.take(BLANK);
        if (endsStatement()) {
          doubt("a redirection has no target");
        } else if (source.take(NULL) == null) {
          writes.add(source.word());
        }
      }
    }
    if (source.sees("&") && !source.seesText("&&")) {
      doubt("it starts a background job");
      source.at++;
    }
    statements.add(new Statement(command ? words : List.of(), List.of(), List.of(), writes, link));
  }

  /** Reads the first word, and returns whether it names a command. */
  private boolean readHead(List<Token> words, List<Token> writes, Link link) {
    boolean called = source.sees("&") || source.seesText(". ");
    if (called) {
      source.at++;
      source.take(BLANK);
    } else if (source.take(FILE_METHOD) != null) {
      doubt("it calls a .NET method");
      writes.add(source.word());
      return false;
    }
    if (source.atEnd()) {
      doubt("a call has no command");
      return false;
    }
    int start = source.at;
    boolean quoted = source.sees(SINGLE_QUOTES + DOUBLE_QUOTES);
    boolean expression = !called && (quoted || source.sees("$([{@!+,)}" + DASHES));
    Token name = source.word();
    // After a pipe, foreach is a command's alias.
    boolean keyword =
        !called && link != Link.PIPED && KEYWORD.matcher(source.since(start)).matches();
    doubtIf(keyword || (expression && !quoted), "it holds an expression, a branch or a loop");
    doubtIf(
        !quoted && !expression && !NAME.matcher(source.since(start)).matches(),
        "a command's name is written in an unusual way");
    words.add(name);
    return !expression && !keyword;
  }

  private void readArgument(List<Token> words) {
    Matcher special = source.take(PARAMETER);
    if (special != null) {
      words.add(new Token("-" + special.group(1), Token.Kind.PARAMETER));
    } else if ((special = source.take(CONSTANT)) != null) {
      words.add(Token.literal(special.group()));
    } else if ((special = source.take(VERBATIM)) != null) {
      doubt("it passes text on unread with --%");
      CommandLines.split(special.group(1)).forEach(word -> words.add(Token.literal(word)));
    } else if (source.sees(",")) {
      source.at++;
      source.take(BLANK);
      doubtIf(
          endsStatement()
              || source.sees(",>" + DASHES)
              || words.size() < 2
              || words.get(words.size() - 1).kind() == Token.Kind.PARAMETER,
          "a list is incomplete");
      if (!endsStatement()) {
        Token member = source.word();
        words.add(member.known() ? new Token(member.text(), Token.Kind.LISTED) : member);
      }
    } else {
      words.add(source.word());
    }
  }

  private boolean endsStatement() {
    return source.atEnd() || source.sees(";|&\r\n") || (depth > 0 && source.sees(")}"));
  }

  private void doubtIf(boolean condition, String doubt) {
    if (condition) {
      doubt(doubt);
    }
  }

  private void doubt(String doubt) {
    source.doubts.add(doubt);
  }
}
