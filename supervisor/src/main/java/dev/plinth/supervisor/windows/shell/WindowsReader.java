package dev.plinth.supervisor.windows.shell;

import dev.plinth.bridge.windows.CommandLines;
import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.shell.Analysis;
import dev.plinth.supervisor.shell.CommandReader;
import dev.plinth.supervisor.windows.launch.Variables;
import dev.plinth.supervisor.windows.paths.Location;
import dev.plinth.supervisor.windows.paths.WindowsPaths;
import dev.plinth.supervisor.windows.syntax.Statement;
import dev.plinth.supervisor.windows.syntax.Token;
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
    new Reading(steps).text(text, Reading.Shell.CMD, place(directory, surroundings));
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
    new Reading(steps).program(statement, Reading.Shell.NONE, place(directory, surroundings));
    return steps.finish(CommandLines.join(argv));
  }

  @Override
  public @Nullable Path locate(String word, Path directory, boolean follow) {
    WindowsPaths.Resolved resolved =
        follow
            ? paths.resolve(word, directory.toString())
            : paths.resolveKeepingLink(word, directory.toString());
    return resolved.location() instanceof Location.Local local ? Path.of(local.path()) : null;
  }

  private Place place(Path directory, Surroundings surroundings) {
    return new Place(
        paths,
        new Variables(surroundings.environment()),
        surroundings.workspace().toString(),
        List.of(directory.toString()),
        0);
  }
}
