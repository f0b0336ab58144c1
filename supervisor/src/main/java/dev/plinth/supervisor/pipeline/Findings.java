package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that was found in one call, for the stages to go through. */
final class Findings {
  private static final int MAX_QUOTE_LENGTH = 160;

  final Set<RuleTarget> targets = new LinkedHashSet<>();
  final Set<CallPart> parts = new LinkedHashSet<>();

  /** What is refused whatever the rules say, such as reading a secret. */
  final List<Denial> refusals = new ArrayList<>();

  /** The visible writes to the floor, or outside the writable places. */
  final List<Denial> trespasses = new ArrayList<>();

  /** The parts that the profile approved beforehand. */
  final Set<CallPart> preapproved = new HashSet<>();

  /** Whether auto runs a part whose class would ask. Equal parts count only if all qualify. */
  final Map<CallPart, Boolean> everyday = new HashMap<>();

  final Set<String> hosts = new LinkedHashSet<>();
  final Set<String> credentialPaths = new LinkedHashSet<>();
  final Set<String> credentialVariables = new LinkedHashSet<>();

  /** What the text removes recursively. */
  final List<Path> removedTrees = new ArrayList<>();

  String shown;
  boolean needsRoot;

  /** An interpreter that takes its program from the caller's input, which no grant can pin. */
  boolean openInterpreter;

  Findings(String shown) {
    this.shown = shown;
  }

  /** The first of the parts with the most severe effect, or null if there are none. */
  static @Nullable CallPart mostSevere(Collection<CallPart> parts) {
    CallPart mostSevere = null;
    for (CallPart part : parts) {
      if (mostSevere == null || part.effect().compareTo(mostSevere.effect()) > 0) {
        mostSevere = part;
      }
    }
    return mostSevere;
  }

  TemporaryAccess temporaryAccess(boolean withCredentials) {
    return withCredentials
        ? new TemporaryAccess(
            List.copyOf(hosts), List.copyOf(credentialPaths), List.copyOf(credentialVariables))
        : new TemporaryAccess(List.copyOf(hosts), List.of(), List.of());
  }

  static String brief(String text) {
    return text.length() <= MAX_QUOTE_LENGTH ? text : text.substring(0, MAX_QUOTE_LENGTH) + "...";
  }
}
