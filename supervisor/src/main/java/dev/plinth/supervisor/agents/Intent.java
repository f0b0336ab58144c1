package dev.plinth.supervisor.agents;

import dev.plinth.supervisor.pipeline.Call;
import java.nio.file.Path;
import java.util.List;

/** What a tool call would do, in Plinth's terms. */
sealed interface Intent {
  /**
   * A shell command, which is rewritten to run contained.
   *
   * @param keepsDirectory whether the agent starts its next command where this one ends
   */
  record Command(String text, Path directory, boolean keepsDirectory) implements Intent {}

  /**
   * Work that the agent does itself.
   *
   * @param deleted the paths among the calls that it removes
   */
  record OwnWork(List<Call> calls, List<String> deleted) implements Intent {}
}
