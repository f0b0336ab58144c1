package dev.plinth.supervisor.session;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.rules.Words;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Spells the {@code plinth allow} command that adds entries to a profile. */
public final class AllowCommandLine {
  private static final Map<Key, String> FLAGS =
      Map.of(
          Key.WRITE, "--write",
          Key.HOSTS, "--host",
          Key.LISTEN, "--listen",
          Key.SOCKETS, "--socket",
          Key.PASS_VARIABLES, "--env");

  private AllowCommandLine() {}

  /**
   * With no entries, or one that has no flag, it is the command that goes through the refusals.
   *
   * @param sessionId null where no session lasts, so that only saving would help
   */
  public static String of(@Nullable String sessionId, List<Setting> entries) {
    StringBuilder line = new StringBuilder("plinth allow ");
    line.append(sessionId == null ? "--save" : "--session " + sessionId);
    if (entries.stream().allMatch(entry -> FLAGS.containsKey(entry.key()))) {
      for (Setting entry : entries) {
        String value = entry.value().toString();
        line.append(' ').append(FLAGS.get(entry.key())).append(' ');
        line.append(
            value.startsWith("~/") ? "~/" + Words.quote(value.substring(2)) : Words.quote(value));
      }
    }
    return line.toString();
  }
}
