package dev.plinth.supervisor.features.git.helpers;

import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.features.git.arguments.Lists;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A program that git's configuration names, and that a trampoline stands in for.
 *
 * @param script a shell command, to which git's arguments are added
 * @param placeholders the letters of each {@code %x} that git fills in, in the order passed
 */
public record GitHelper(Kind kind, String script, String placeholders) {
  /** What a helper is for, which decides its rights. */
  public enum Kind {
    ORDINARY,
    /** A hook that the config names. */
    HOOK,
    EDITOR,
    SIGNER,
    CREDENTIALS,
    /** The gate answers by itself, and the script is that answer. */
    URL_TOKEN,
    ASKPASS,
    SSH
  }

  /** Git quotes these itself. The others are names and numbers of its own making. */
  private static final String QUOTED = "fPSXY";

  GitHelper(Kind kind, String script) {
    this(kind, script, "");
  }

  public List<String> argv(List<String> arguments) {
    if (placeholders.isEmpty()) {
      String line = arguments.isEmpty() ? script : script + " \"$@\"";
      return Lists.concat(List.of("/bin/sh", "-c", line, script), arguments);
    }
    String line =
        Pattern.compile("%([%" + placeholders + "])")
            .matcher(script)
            .replaceAll(found -> Matcher.quoteReplacement(valueOf(found.group(1), arguments)));
    return List.of("/bin/sh", "-c", line);
  }

  private String valueOf(String letter, List<String> arguments) {
    int position = placeholders.indexOf(letter);
    if (position < 0 || position >= arguments.size()) {
      return "%";
    }
    return QUOTED.contains(letter) ? Words.quote(arguments.get(position)) : arguments.get(position);
  }
}
