package dev.plinth.supervisor.features.git.arguments;

import dev.plinth.profiles.OsText;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A script that the command line gives git to run, as for rebase --exec. The trampoline carries it
 * whole, since a later git may be the one that starts it.
 */
public final class GivenScript {
  public static final String TRAMPOLINE = "plinth-helper";

  private static final String MARK = "script";

  private GivenScript() {}

  /** The words that git runs in its place. */
  public static List<String> trampolineFor(String script) {
    return List.of(TRAMPOLINE, MARK, HexFormat.of().formatHex(OsText.encode(script)));
  }

  /** Takes a trampoline's arguments. Null if they carry no script. */
  public static @Nullable String in(List<String> arguments) {
    return arguments.size() == 2 && arguments.get(0).equals(MARK)
        ? OsText.decode(HexFormat.of().parseHex(arguments.get(1)))
        : null;
  }
}
