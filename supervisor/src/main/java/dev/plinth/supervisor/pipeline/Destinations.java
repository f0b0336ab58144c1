package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the hosts that a command names. The proxy judges whatever it then really connects to. */
final class Destinations {
  private static final Set<String> WEB_CLIENTS = Set.of("curl", "wget", "http", "https", "xh");

  private Destinations() {}

  static boolean isWebClient(CommandStep step) {
    return WEB_CLIENTS.contains(step.program());
  }

  /** The URLs of a web client; of another program, the words that are plainly URLs. */
  static List<RuleTarget.Url> of(CommandStep step) {
    List<RuleTarget.Url> urls = new ArrayList<>();
    CommandArguments arguments = KnownProgram.named(step.program()).parse(Word.texts(step.words()));
    Set<Integer> indexes = new LinkedHashSet<>(arguments.operandIndexes());
    arguments.find("--url", "--registry").forEach(flag -> indexes.add(flag.index()));
    for (int index : indexes) {
      Word word = step.words().get(index);
      String text = word.knownStart().replaceFirst("^--[a-z]+=", "");
      if (!text.contains("://")) {
        boolean host = text.matches("(localhost|[^/:=@]+\\.[^/:=@]+|\\[.+])(:[0-9]+)?([/?].*)?");
        boolean afterFlag =
            arguments.words().get(index - 1).startsWith("--")
                && arguments.operandIndexes().size() > 1;
        text = isWebClient(step) && host && !afterFlag ? "http://" + text : "";
      }
      RuleTarget.Url url = word.isFixed() || text.matches(".*://.*/.*") ? parsed(text) : null;
      if (url != null) {
        urls.add(url);
      }
    }
    if (step.program().equals("ssh") && !arguments.operand(0).isEmpty() && urls.isEmpty()) {
      List<CommandArguments.Flag> port = arguments.find("-p");
      RuleTarget.Url url =
          parsed(
              "ssh://" + arguments.operand(0) + (port.isEmpty() ? "" : ":" + port.get(0).value()));
      return url == null ? List.of() : List.of(url);
    }
    return urls;
  }

  /** Whether every address that a web client is given is on loopback. */
  static boolean staysLocal(CommandStep step, List<RuleTarget.Url> urls) {
    CommandArguments arguments = KnownProgram.named(step.program()).parse(Word.texts(step.words()));
    return isWebClient(step)
        && !urls.isEmpty()
        && urls.stream().allMatch(url -> url.endpoint().isLocal())
        && arguments.operandIndexes().stream()
            .map(step.words()::get)
            .allMatch(word -> word.isFixed() || word.knownStart().contains("/"));
  }

  private static RuleTarget.@Nullable Url parsed(String text) {
    try {
      return text.isEmpty() ? null : RuleTarget.Url.parse(text);
    } catch (PlinthException e) {
      // The program will refuse it too, or the proxy will see where it goes.
      return null;
    }
  }
}
