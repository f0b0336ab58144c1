package dev.plinth.supervisor.agents.hooks;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** How Plinth goes into the text of one agent's file. A missing file is empty text. */
interface HookSetup {
  /** The text with this distribution's hook in it, once. Throws if the text is not understood. */
  String with(String text) throws IOException;

  /** The text with no hook of any Plinth's. Empty if the file should go. */
  String without(String text) throws IOException;

  /** The setting that keeps the agent from running hooks, if one does. */
  default @Nullable String disablingSetting(String text) throws IOException {
    return null;
  }

  /** The text as the inside of a JSON or JavaScript string. */
  static String escape(String text) {
    return new String(JsonStringEncoder.getInstance().quoteAsString(text));
  }
}
