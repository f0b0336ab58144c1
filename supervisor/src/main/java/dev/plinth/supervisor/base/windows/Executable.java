package dev.plinth.supervisor.base.windows;

import dev.plinth.profiles.PlinthException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What CreateProcess must be given so that a program receives exactly an argument list. */
public record Executable(String program, String commandLine, Map<String, String> environment) {
  /** Null if there is no such program. The current directory is not searched. */
  public static @Nullable Executable find(
      List<String> argv, WindowsVariables variables, String directory, WindowsPaths paths) {
    if (argv.stream().anyMatch(argument -> argument.indexOf('\0') >= 0)) {
      throw new PlinthException(
          "an argument holds a NUL character, which Windows cannot pass. Remove it.");
    }
    String word = argv.get(0);
    List<String> arguments = argv.subList(1, argv.size());
    String cmd = variables.windowsDirectory() + "\\System32\\cmd.exe";
    String program =
        word.matches("(?i)cmd(\\.exe)?")
            ? cmd
            : new ProgramSearch(paths, variables, directory).find(word, ProgramSearch.STARTABLE);
    if (program == null) {
      return null;
    }
    if (program.matches("(?is).*\\.(bat|cmd)")) {
      return batchFile(cmd, program, arguments, variables);
    }
    CmdCall call = ProgramSearch.plainName(program).equals("cmd") ? CmdCall.of(arguments) : null;
    if (call != null) {
      return within(CommandLines.MAX_CMD_LENGTH, program, call.commandLine(program), variables);
    }
    String line = CommandLines.join(Stream.concat(Stream.of(program), arguments.stream()).toList());
    return within(CommandLines.MAX_LENGTH, program, line, variables);
  }

  private static Executable batchFile(
      String cmd, String file, List<String> arguments, WindowsVariables variables) {
    try {
      String text = CommandLines.forBatchFile(file, arguments);
      if (!PercentExpansion.expand(text, variables, "").equals(text)) {
        throw new IllegalArgumentException(
            "cmd would expand the %NAME% in this batch file's arguments");
      }
      return within(
          CommandLines.MAX_CMD_LENGTH,
          cmd,
          new CmdCall(List.of(), false, text).commandLine(cmd),
          variables);
    } catch (IllegalArgumentException e) {
      throw new PlinthException(e.getMessage() + ". Pass that text in a file.", e);
    }
  }

  private static Executable within(
      int limit, String program, String line, WindowsVariables variables) {
    if (line.length() > limit) {
      throw new PlinthException(
          "the command line has "
              + line.length()
              + " characters, and Windows takes "
              + limit
              + ". Put the text in a file.");
    }
    return new Executable(program, line, variables.all());
  }
}
