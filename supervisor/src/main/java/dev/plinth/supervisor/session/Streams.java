package dev.plinth.supervisor.session;

import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Stdio;

/** Where a command's standard streams lead. */
public interface Streams {
  /** Called once the command is approved, just before it starts. */
  Attachment attach(Sandbox sandbox);

  /** Streams in use by one command. */
  interface Attachment extends AutoCloseable {
    Stdio stdio();

    /** The command holds its own copies of the descriptors now. */
    default void started() {}

    /** The command was stopped from its terminal, as by Ctrl-Z. */
    default void suspended() {}

    /** The command has ended or could not start: pass on its last output and let go. */
    @Override
    void close();
  }
}
