package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that was found in one call, for the stages to go through. */
final class Findings {
  private static final int LONGEST_QUOTE = 160;

  final Set<Target> targets = new LinkedHashSet<>();
  final Set<Part> parts = new LinkedHashSet<>();

  /** What is refused whatever the rules say, such as reading a secret. */
  final List<Denial> refusals = new ArrayList<>();

  /** The visible writes to the floor, or outside the writable places. */
  final List<Denial> trespasses = new ArrayList<>();

  /** The parts that the profile gave a yes to beforehand. */
  final Set<Part> preapproved = new HashSet<>();

  final Set<String> hosts = new LinkedHashSet<>();
  final Set<String> credentialPaths = new LinkedHashSet<>();
  final Set<String> credentialVariables = new LinkedHashSet<>();
  String shown;
  boolean needsRoot;

  /** An interpreter that takes its program from the caller's input, which no grant can pin. */
  boolean openInterpreter;

  Findings(String shown) {
    this.shown = shown;
  }

  /** The first of the parts with the gravest effect, or null if there are none. */
  static @Nullable Part gravest(Collection<Part> parts) {
    Part gravest = null;
    for (Part part : parts) {
      if (gravest == null || part.effect().compareTo(gravest.effect()) > 0) {
        gravest = part;
      }
    }
    return gravest;
  }

  Loan loan(boolean withCredentials) {
    return withCredentials
        ? new Loan(
            List.copyOf(hosts), List.copyOf(credentialPaths), List.copyOf(credentialVariables))
        : new Loan(List.copyOf(hosts), List.of(), List.of());
  }

  static String brief(String text) {
    return text.length() <= LONGEST_QUOTE ? text : text.substring(0, LONGEST_QUOTE) + "...";
  }
}
