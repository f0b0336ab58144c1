package dev.plinth.supervisor.cli;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.agents.hooks.HostedAgent;
import dev.plinth.supervisor.approval.PersonTerminal;
import dev.plinth.supervisor.session.Control;
import dev.plinth.supervisor.session.Streams;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One use of the command line: what the {@code plinth} process was given, and the ways to answer
 * it. A supervisor serves many at once, so its own environment and streams never stand in for
 * these. Strings are {@link OsText}.
 */
public interface Invocation {
  /** The words after the program's name. */
  List<String> arguments();

  Map<String, String> environment();

  /** The absolute working directory. */
  Path directory();

  int umask();

  /** Unbuffered. It ends when the client goes away. */
  InputStream in();

  /** Unbuffered. It throws once the client or the reader has gone away. */
  OutputStream out();

  OutputStream err();

  /** The stream's descriptor, or handle on Windows; -1 if it is closed. Do not close it. */
  long descriptor(StandardStream stream);

  boolean isTerminal(StandardStream stream);

  /** The client's controlling terminal, whatever its streams lead to. */
  Optional<PersonTerminal> terminal();

  /** The streams to give a command. Once it has started, the client's signals go to control. */
  Streams commandStreams(Control control);

  /** Completes when the client has gone away, or the invocation is over. */
  CompletableFuture<Void> disconnected();

  /** The agent from whose ring this comes, if it does. */
  default Optional<HostedAgent> hosted() {
    return Optional.empty();
  }

  /** Whether to colour what is written to the stream. */
  default boolean usesColour(StandardStream stream) {
    return isTerminal(stream)
        && environment().getOrDefault("NO_COLOR", "").isEmpty()
        && !"dumb".equals(environment().get("TERM"));
  }

  /** The path that an argument names, made absolute. */
  default Path resolve(String path) {
    return directory().resolve(OsText.path(path));
  }
}
