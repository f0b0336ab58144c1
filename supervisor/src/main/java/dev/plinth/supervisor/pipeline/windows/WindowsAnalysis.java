package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.supervisor.base.windows.CmdCall;
import dev.plinth.supervisor.base.windows.CommandLines;
import dev.plinth.supervisor.base.windows.ProgramSearch;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.bash.Word;
import dev.plinth.supervisor.pipeline.windows.syntax.CmdParser;
import dev.plinth.supervisor.pipeline.windows.syntax.Parsed;
import dev.plinth.supervisor.pipeline.windows.syntax.PowerShellCall;
import dev.plinth.supervisor.pipeline.windows.syntax.PowerShellParser;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement.Link;
import dev.plinth.supervisor.pipeline.windows.syntax.Token;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One call's way through its shells, down to steps. */
final class WindowsAnalysis {
  /** How a statement's name is looked up. */
  enum Shell {
    NONE,
    CMD,
    POWERSHELL
  }

  /** cmd ends one of its own commands' names at any of these. */
  private static final Pattern BUILTIN = Pattern.compile("(?s)([A-Za-z]+)([.\\\\:+\\[\\](].*)?");

  private final Steps steps;

  WindowsAnalysis(Steps steps) {
    this.steps = steps;
  }

  void text(String text, Shell shell, StatementContext place) {
    int limit = shell == Shell.CMD ? CommandLines.MAX_CMD_LENGTH : CommandLines.MAX_LENGTH;
    if (text.length() > limit || place.depth() > Parsed.MAX_DEPTH) {
      throw new TooComplexException(
          text.length() > limit
              ? "it is longer than the " + limit + " characters that its shell takes"
              : "it nests more than " + Parsed.MAX_DEPTH + " deep");
    }
    Parsed parsed =
        shell == Shell.CMD
            ? CmdParser.parse(text, place.variables(), place.directories().get(0))
            : PowerShellParser.parse(text, place.variables());
    parsed.doubts().forEach(steps::doubt);
    Folders folders = new Folders(place.directories());
    List<Statement> all = parsed.statements();
    boolean filesFlow = false;
    for (int i = 0; i < all.size(); i++) {
      Statement statement = all.get(i);
      StatementContext here = place.in(folders.enter(statement.link()));
      steps.redirections(statement, shell == Shell.POWERSHELL, here);
      filesFlow &= statement.link() == Link.PIPED;
      if (statement.words().isEmpty()) {
        continue;
      }
      Own own = shell == Shell.CMD ? builtin(statement, here) : cmdlet(statement);
      if (own == null) {
        program(statement, shell, here);
        continue;
      }
      // Select-String opens the files that flow into it, and other cmdlets take paths from any
      // input.
      boolean fed =
          shell == Shell.POWERSHELL
              && statement.link() == Link.PIPED
              && (filesFlow || !own.entry().name().equals("Select-String"));
      filesFlow |= own.entry().has(Role.LIST) || own.entry().name().equals("ConvertFrom-Json");
      steps.own(own.entry(), own.binding(), statement, shell == Shell.POWERSHELL, fed, here);
      handOn(own, statement, here);
      if (own.entry().has(Role.ENTER)) {
        boolean piped =
            statement.link() == Link.PIPED
                || (i + 1 < all.size() && all.get(i + 1).link() == Link.PIPED);
        enter(own.binding(), shell, piped, statement.link() == Link.ALWAYS, here, folders);
      }
    }
  }

  /** A statement whose name is a file to look for. */
  void program(Statement statement, Shell shell, StatementContext place) {
    List<Token> words = statement.words();
    String word = words.get(0).text();
    String name = ProgramSearch.plainName(word);
    // Of a string with a variable in it, the rest can still be read.
    List<String> arguments =
        words.stream()
            .skip(1)
            .map(token -> token.known() ? token.text() : token.text().replaceAll("^\"|\"$", ""))
            .toList();
    // PowerShell's versions rebuild a program's command line from such words in different ways.
    boolean intact =
        words.stream()
            .allMatch(
                token ->
                    token.known()
                        && (shell != Shell.POWERSHELL
                            || (token.kind() != Token.Kind.LISTED
                                && !token.text().matches("(?s)|.*\".*|-.*:|.*\\s.*\\\\"))));
    if (name.equals("cmd")) {
      CmdCall call = CmdCall.of(arguments);
      // Only when Plinth itself starts cmd does it know which quotation marks cmd will remove.
      boolean plain =
          call != null
              && shell == Shell.NONE
              && word.matches("(?i)cmd(\\.exe)?")
              && !call.stays()
              && !call.delaysExpansion();
      inner(statement, call == null ? null : call.text(), Shell.CMD, plain, intact, place);
    } else if (name.equals("powershell") || name.equals("pwsh")) {
      PowerShellCall call = PowerShellCall.of(arguments, name.equals("powershell"));
      inner(
          statement,
          call.text(),
          Shell.POWERSHELL,
          call.plain() && place.isInstalled(word, shell == Shell.CMD),
          intact,
          place);
    } else {
      steps.program(statement, shell == Shell.CMD, intact, place);
    }
  }

  private void inner(
      Statement outer,
      @Nullable String text,
      Shell shell,
      boolean plain,
      boolean intact,
      StatementContext place) {
    int first = steps.count();
    steps.shell(outer, text, plain && intact, place);
    if (text != null) {
      text(text, shell, place.deeper());
      if (!intact) {
        steps.distrustDeletesFrom(first);
      }
    }
  }

  /** Reads the command that call, start and their like are given. */
  private void handOn(Own own, Statement statement, StatementContext place) {
    List<Token> given = statement.words().subList(1, statement.words().size());
    switch (own.entry().name()) {
      case "call" -> again(given, Shell.CMD, place);
      case "start" -> {
        // Whether the first word was quoted, and so a window's title, is no longer known.
        List<Token> rest = given.stream().dropWhile(word -> word.text().matches("/.*|")).toList();
        again(rest, Shell.CMD, place);
        again(
            rest.stream().skip(1).dropWhile(word -> word.text().startsWith("/")).toList(),
            Shell.CMD,
            place);
      }
      case "Invoke-Expression" ->
          own.binding()
              .all(Role.TEXT)
              .forEach(code -> again(List.of(code), Shell.POWERSHELL, place));
      case "Start-Process" -> {
        String line =
            own.binding().operands().stream()
                .filter(operand -> operand.parameter().matches("FilePath|Arg.*"))
                .sorted(Comparator.comparing(operand -> !operand.parameter().equals("FilePath")))
                .map(operand -> operand.token().text())
                .collect(Collectors.joining(" "));
        again(List.of(Token.literal(line)), Shell.CMD, place);
      }
      default -> {}
    }
  }

  private void again(List<Token> words, Shell shell, StatementContext place) {
    steps.doubt("it hands text on to be read again");
    List<String> texts = words.stream().map(Token::text).toList();
    text(texts.size() == 1 ? texts.get(0) : CommandLines.join(texts), shell, place.deeper());
  }

  private void enter(
      Binding binding,
      Shell shell,
      boolean piped,
      boolean bound,
      StatementContext place,
      Folders folders) {
    List<Token> named = binding.all(Role.ENTER);
    if (named.isEmpty() && shell == Shell.CMD) {
      return;
    }
    Targets targets = new Targets(place, shell == Shell.POWERSHELL);
    List<String> found = named.size() == 1 ? Word.texts(targets.locate(named.get(0))) : List.of();
    if (found.isEmpty()
        || !targets.certain()
        || !binding.complete()
        || !found.stream().allMatch(folder -> folder.matches("(?s)[A-Z]:.*"))) {
      steps.doubt("it changes to a folder that is not known");
      return;
    }
    // In cmd, a pipeline's part has a shell of its own, and cd alone does not change the drive.
    boolean takesEffect =
        !piped
            && (shell == Shell.POWERSHELL
                || found.stream()
                    .allMatch(
                        folder -> folder.startsWith(place.directories().get(0).substring(0, 2))));
    folders.change(found, takesEffect, bound && found.stream().allMatch(place::isFolder));
  }

  /** One of the shell's own commands, with its arguments. */
  private record Own(CommandEntry entry, Binding binding) {}

  private @Nullable Own builtin(Statement statement, StatementContext place) {
    String word = statement.words().get(0).text();
    Matcher name = BUILTIN.matcher(word);
    CommandEntry entry = name.matches() ? WindowsCommands.CMD.find(name.group(1)) : null;
    if (entry == null) {
      return null;
    }
    List<Token> operands = new ArrayList<>(statement.operands());
    if (name.group(2) != null) {
      if (place.mayBeHere(word)
          || place.search().find(word, place.search().shellEndings()) != null) {
        return null;
      }
      if (!word.matches("(?i)echo[.(]|cd\\.\\.|cd\\\\")) {
        steps.doubt("a command's name is written in an unusual way");
      }
      operands.add(0, Token.literal(name.group(2)));
    }
    if (!entry.safe() && entry.positions().isEmpty()) {
      steps.doubt("it changes how the rest is read, or what it runs");
    }
    return new Own(entry, Binding.byPatterns(entry, operands, false));
  }

  private @Nullable Own cmdlet(Statement statement) {
    List<Token> words = statement.words();
    CommandEntry entry =
        WindowsCommands.POWERSHELL.find(
            words
                .get(0)
                .text()
                .replaceFirst(
                    "(?i)^Microsoft\\.PowerShell\\.(Management|Utility)\\\\(?=\\w+-)", ""));
    return entry == null
        ? null
        : new Own(entry, Binding.byNames(entry, words.subList(1, words.size())));
  }
}
