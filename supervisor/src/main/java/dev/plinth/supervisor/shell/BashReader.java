package dev.plinth.supervisor.shell;

import dev.plinth.profiles.Surroundings;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads bash, and the POSIX shells that it covers. */
public final class BashReader implements CommandReader {
  @Override
  public Analysis script(String text, Path directory, Surroundings surroundings) {
    return new Analysis(text, List.of(), List.of("shell text is not parsed"));
  }

  @Override
  public Analysis argv(List<String> argv, Path directory, Surroundings surroundings) {
    return words(Word.literals(argv), directory, surroundings);
  }

  /** Reads one command whose words another reader found: its wrappers and the files it names. */
  public Analysis words(List<Word> words, @Nullable Path directory, Surroundings surroundings) {
    Step step = new Step(words, List.of(), directory, List.of(), Set.of(), null);
    return new Analysis(step.toString(), List.of(step), List.of());
  }

  @Override
  public @Nullable Path locate(String word, Path directory, boolean follow) {
    return PosixPaths.locate(word, directory, follow);
  }
}
