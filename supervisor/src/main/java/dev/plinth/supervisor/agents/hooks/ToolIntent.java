package dev.plinth.supervisor.agents.hooks;

import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.session.FileToolCalls.Expectation;
import dev.plinth.supervisor.session.SearchReach.Search;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What a tool call would do, in Plinth's terms. */
sealed interface ToolIntent {
  /**
   * A shell command, which is rewritten to run contained.
   *
   * @param keepsDirectory whether the agent starts its next command where this one ends
   */
  record Command(String text, Path directory, boolean keepsDirectory) implements ToolIntent {}

  /**
   * Work that the agent does itself.
   *
   * @param deleted the paths among the calls that it removes
   * @param searches the folders among the calls whose files it reads
   * @param written what each write among the calls will leave in its file
   */
  record OwnWork(
      List<Call> calls, List<String> deleted, List<Search> searches, Map<Call, Expectation> written)
      implements ToolIntent {
    OwnWork(List<Call> calls, List<Search> searches) {
      this(calls, List.of(), searches, Map.of());
    }
  }
}
