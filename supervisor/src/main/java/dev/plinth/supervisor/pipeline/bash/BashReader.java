package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.Surroundings;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads bash, and the POSIX shells that it covers. */
public final class BashReader implements CommandReader {
  @Override
  public Analysis script(String text, Path directory, Surroundings surroundings) {
    ScriptAnalysis reading = new ScriptAnalysis();
    reading.script(text, new ShellState(directory, surroundings), null);
    return reading.finish(text);
  }

  @Override
  public Analysis argv(List<String> argv, Path directory, Surroundings surroundings) {
    return words(Word.literals(argv), directory, surroundings);
  }

  /** Reads one command whose words another reader found: its wrappers and the files it names. */
  public Analysis words(List<Word> words, @Nullable Path directory, Surroundings surroundings) {
    ScriptAnalysis reading = new ScriptAnalysis();
    ShellState scope = new ShellState(directory, surroundings);
    String shown = scope.step(words, List.of()).toString();
    reading.spend(shown.length());
    new BashCommands(reading, true).run(words, scope, null);
    return reading.finish(shown);
  }

  @Override
  public @Nullable Path locate(String word, Path directory, boolean follow) {
    return PosixPaths.locate(word, directory, follow);
  }
}
