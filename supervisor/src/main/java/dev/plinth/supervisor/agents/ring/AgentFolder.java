package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.PathTemplates;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A folder of an agent's, and how each entry appears in the private copy. A file is copied and a
 * folder is a read-only link, unless {@code entries} says otherwise.
 *
 * @param variable moves the folder, or the one above it if there is a {@code name}
 * @param usual the variable's default, relative to home
 * @param name the folder's name below the variable's; empty if the variable names it
 * @param entries lists of names, separated by spaces
 */
record AgentFolder(String variable, String usual, String name, Map<Treatment, String> entries) {
  enum Treatment {
    /** A folder of data, shared with starts outside Plinth. */
    KEPT_FOLDER,
    /** A file of data, shared likewise. */
    KEPT_FILE,
    /** A folder that lasts, but only for contained starts, since it can run code or name files. */
    CONTAINED_FOLDER,
    /** A path in a kept folder that can run code, and so stays read-only. */
    CLOSED,
    /** A login that could also name code to load. It is copied, and checked on its way back. */
    CHECKED_LOGIN,
    /**
     * A folder whose files are copied, since Plinth or the agent writes there. Inner ones first.
     */
    COPIED_FOLDER,
    /** What the agent makes again when it is missing. These may be globs. */
    LEFT_OUT,
    /** Globs for what must stay readable beside the folder, since the variable moves it too. */
    BESIDE
  }

  List<String> names(Treatment treatment) {
    return entries.containsKey(treatment) ? PathTemplates.words(entries.get(treatment)) : List.of();
  }

  /** What the variable names for the person. */
  Path base(Path home, Map<String, String> environment) {
    String named = environment.getOrDefault(variable, "");
    if (!named.isEmpty() && !OsText.path(named).isAbsolute()) {
      throw new PlinthException(variable + " is not an absolute path. Make it one, or unset it.");
    }
    return named.isEmpty() ? home.resolve(usual) : OsText.path(named);
  }

  /** The person's own folder, resolved. */
  Path real(Path home, Map<String, String> environment) {
    return LinkResolver.resolve(base(home, environment).resolve(name));
  }
}
