package dev.plinth.supervisor.session;

import dev.plinth.supervisor.pipeline.Call;
import java.util.List;

/** What to run. */
public sealed interface Program {
  /** The call as the pipeline sees it. */
  Call asCall(Caller caller);

  /** Text for the shell. */
  record Script(String text) implements Program {
    @Override
    public Call asCall(Caller caller) {
      return Call.script(text, caller.directory(), caller.environment());
    }
  }

  /**
   * Text for a POSIX shell that tells where it ends up. The shell writes its last directory to the
   * descriptor given as standard input, and the text gets empty input.
   */
  record FollowedScript(String text) implements Program {
    @Override
    public Call asCall(Caller caller) {
      return new Script(text).asCall(caller);
    }
  }

  /** A program and its arguments, with no shell. */
  record Argv(List<String> words) implements Program {
    @Override
    public Call asCall(Caller caller) {
      return Call.argv(words, caller.directory(), caller.environment());
    }
  }
}
