package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.LinkResolver;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Holds back refusals that tools shrug off, such as of their logs and telemetry, until it is known
 * whether the command failed.
 */
final class IncidentalDenials {
  private static final int MAX_HELD = 50;

  /** Within a hidden folder of the home. */
  private static final Pattern TOOL_NOISE =
      Pattern.compile(
          "(?i).*(?:/_?logs?(?:/|$)|\\.log$|telemetry|analytics|update-?(?:notifier|check)|crash ?(?:reports|pad)|/\\.pki(?:/|$)|/(?:fontconfig|dconf|mesa_shader_cache)).*");

  private static final Pattern TELEMETRY_HOST =
      Pattern.compile("(?:.*[.-])?(?:telemetry|analytics)[.-].*");
  private static final Pattern PROBED =
      Pattern.compile(
          "/dev/(?:dri/|nvidia|kfd).*|/proc/\\d+/(?:task/\\d+/)?mem|.*/__pycache__(?:/.*)?");

  private final Path home;
  private final Set<Denial> held = new LinkedHashSet<>();
  private boolean released;

  IncidentalDenials(Path home) {
    this.home = home;
  }

  /** Whether the denial is kept here for now. */
  synchronized boolean hold(Denial denial) {
    if (released || !isIncidental(denial) || (held.size() >= MAX_HELD && !held.contains(denial))) {
      return false;
    }
    held.add(denial);
    return true;
  }

  /** What was held. Nothing is held after this. */
  synchronized List<Denial> release() {
    released = true;
    return List.copyOf(held);
  }

  private boolean isIncidental(Denial denial) {
    String resource = denial.resource();
    if (denial.kind() == Denial.Kind.NETWORK) {
      return denial.rule().startsWith("mode.") && TELEMETRY_HOST.matcher(resource).matches();
    }
    if ((denial.kind() != Denial.Kind.WRITE && denial.kind() != Denial.Kind.DELETE)
        || !Set.of("outside", "read-only", "secret").contains(denial.rule())) {
      return false;
    }
    String hidden = OsText.of(LinkResolver.resolve(home)) + "/.";
    return PROBED.matcher(resource).matches()
        || (resource.startsWith(hidden)
            && TOOL_NOISE.matcher(resource.substring(hidden.length() - 2)).matches());
  }
}
