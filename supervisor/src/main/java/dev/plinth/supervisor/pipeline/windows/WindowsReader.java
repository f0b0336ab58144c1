package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.base.windows.CommandLines;
import dev.plinth.supervisor.base.windows.WindowsLocation;
import dev.plinth.supervisor.base.windows.WindowsPaths;
import dev.plinth.supervisor.base.windows.WindowsVariables;
import dev.plinth.supervisor.pipeline.bash.Analysis;
import dev.plinth.supervisor.pipeline.bash.CommandReader;
import dev.plinth.supervisor.pipeline.windows.syntax.Statement;
import dev.plinth.supervisor.pipeline.windows.syntax.Token;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads native Windows commands. The text of {@code -c} is cmd's. */
public final class WindowsReader implements CommandReader {
  private final WindowsPaths paths;

  public WindowsReader() {
    this(WindowsPaths.ofThisMachine());
  }

  WindowsReader(WindowsPaths paths) {
    this.paths = paths;
  }

  @Override
  public Analysis script(String text, Path directory, Surroundings surroundings) {
    Steps steps = new Steps(surroundings);
    new WindowsAnalysis(steps)
        .text(text, WindowsAnalysis.Shell.CMD, place(directory, surroundings));
    return steps.finish(text);
  }

  @Override
  public Analysis argv(List<String> argv, Path directory, Surroundings surroundings) {
    Steps steps = new Steps(surroundings);
    Statement statement =
        new Statement(
            argv.stream().map(Token::literal).toList(),
            List.of(),
            List.of(),
            List.of(),
            Statement.Link.ALWAYS);
    new WindowsAnalysis(steps)
        .program(statement, WindowsAnalysis.Shell.NONE, place(directory, surroundings));
    return steps.finish(CommandLines.join(argv));
  }

  @Override
  public @Nullable Path locate(String word, Path directory, boolean follow) {
    WindowsPaths.Resolved resolved =
        follow
            ? paths.resolve(word, directory.toString())
            : paths.resolveKeepingLink(word, directory.toString());
    return resolved.location() instanceof WindowsLocation.Local local
        ? Path.of(local.path())
        : null;
  }

  private StatementContext place(Path directory, Surroundings surroundings) {
    return new StatementContext(
        paths,
        new WindowsVariables(surroundings.environment()),
        surroundings.workspace().toString(),
        List.of(directory.toString()),
        0);
  }
}
