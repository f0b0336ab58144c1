package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.Surroundings;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the commands and paths of one family of shells. */
public interface CommandReader {
  /**
   * Reads the text of {@code -c}.
   *
   * @throws TooComplexException past a limit of size or nesting
   */
  Analysis script(String text, Path directory, Surroundings surroundings);

  /** As {@link #script}, for a program and its arguments. */
  Analysis argv(List<String> argv, Path directory, Surroundings surroundings);

  /**
   * The absolute path that a word names, with links resolved as far as they exist. The pipeline
   * touches no path that has not come from here.
   *
   * @param follow whether a link in the last place is resolved too
   * @return null if it names no local file
   */
  @Nullable Path locate(String word, Path directory, boolean follow);
}
