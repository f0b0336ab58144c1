package dev.plinth.supervisor.base.windows;

import dev.plinth.profiles.PlinthException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of cmd, which reads its own command line and no list. Judging and starting both go
 * through this class, so they see the same text.
 *
 * @param switches what precedes /c or /k, in lower case
 * @param stays whether cmd goes on to read commands from its input
 */
public record CmdCall(List<String> switches, boolean stays, String text) {
  private static final Pattern SWITCH =
      Pattern.compile("(?i)/(?:[dsqau]|[efv]:(?:on|off)|t:\\w\\w?)");

  /** Null if the arguments hold no command, or a switch that is not known. */
  public static @Nullable CmdCall of(List<String> arguments) {
    List<String> switches = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      String rest = arguments.get(i);
      // Switches may be written as one word, and the command may follow /c without a space.
      for (Matcher known = SWITCH.matcher(rest); known.lookingAt(); known = SWITCH.matcher(rest)) {
        switches.add(known.group().toLowerCase(Locale.ROOT));
        rest = rest.substring(known.end());
      }
      if (rest.matches("(?is)/[ckr].*")) {
        List<String> words = new ArrayList<>(arguments.subList(i + 1, arguments.size()));
        if (rest.length() > 2) {
          words.add(0, rest.substring(2));
        }
        return new CmdCall(switches, "kK".indexOf(rest.charAt(1)) >= 0, textOf(words));
      }
      if (!rest.isEmpty()) {
        return null;
      }
    }
    return null;
  }

  /** One word is the text itself. Of several, each with a space in it is quoted. */
  private static String textOf(List<String> words) {
    return words.size() == 1
        ? words.get(0)
        : words.stream()
            .map(word -> word.matches("\\S+") ? word : CommandLines.join(List.of(word)))
            .collect(Collectors.joining(" "));
  }

  /** Whether {@code !NAME!} is expanded, too late for any reader to see. */
  public boolean delaysExpansion() {
    return switches.contains("/v:on");
  }

  /** The line that runs exactly the text, whatever the registry says about AutoRun and "!". */
  String commandLine(String cmd) {
    if (text.contains("\n") || text.contains("\r")) {
      throw new PlinthException(
          "cmd would run only the first line of this text. Join the commands with & or &&, or put them in a batch file.");
    }
    List<String> all = new ArrayList<>(List.of(cmd, "/d", "/e:on", "/v:off", "/s"));
    switches.stream().filter(given -> !all.contains(given)).forEach(all::add);
    all.add(stays ? "/k" : "/c");
    return CommandLines.join(all) + " \"" + text + "\"";
  }
}
