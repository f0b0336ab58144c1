package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.Guarantee;
import dev.plinth.supervisor.sandbox.Guarantees;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Which containment works here, what it lacks, and what stands in the way of a better one. */
final class TierCheck implements Check {
  @Override
  public String name() {
    return "tier";
  }

  @Override
  public Finding examine(CheckTarget target) {
    Guarantees guarantees = target.containment().guarantees();
    Set<Guarantee> lacking = EnumSet.allOf(Guarantee.class);
    lacking.removeAll(guarantees.given());
    Set<Guarantee> unmet = EnumSet.copyOf(lacking);
    unmet.retainAll(target.profile().require());

    List<String> details = new ArrayList<>();
    if (!unmet.isEmpty()) {
      details.add("No command runs, because the profile requires: " + labels(unmet));
    }
    if (!lacking.isEmpty()) {
      details.add("Not guaranteed: " + labels(lacking));
    }
    guarantees.limits().forEach(limit -> details.add("Limit: " + limit));
    guarantees.obstacles().forEach(obstacle -> details.add("For a better tier: " + obstacle));

    Severity severity =
        !guarantees.contained() || !unmet.isEmpty()
            ? Severity.CRITICAL
            : lacking.isEmpty() ? Severity.OK : Severity.WARNING;
    String summary =
        guarantees.tier() + (guarantees.contained() ? "" : ": commands are not contained");
    return new Finding(severity, summary, details);
  }

  private static String labels(Set<Guarantee> guarantees) {
    return guarantees.stream()
        .map(guarantee -> guarantee.name().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(", "));
  }
}
