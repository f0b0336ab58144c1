package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs every check. */
public final class Doctor {
  private static final List<Check> CHECKS =
      List.of(
          new HostCheck(),
          new ConfigCheck(),
          new TierCheck(),
          new FloorCheck(),
          new ModeCheck(),
          new NestCheck(),
          new LedgerCheck(),
          new AgentsCheck());

  private Doctor() {}

  /** The findings by the name of their check, in order. */
  public static Map<String, Finding> examine(CheckTarget target) {
    Map<String, Finding> findings = new LinkedHashMap<>();
    CHECKS.forEach(check -> findings.put(check.name(), run(check, target)));
    return findings;
  }

  private static Finding run(Check check, CheckTarget target) {
    try {
      return check.examine(target);
    } catch (PlinthException e) {
      return Finding.of(Severity.CRITICAL, String.valueOf(e.getMessage()));
    } catch (IOException | RuntimeException | LinkageError e) {
      return Finding.of(Severity.CRITICAL, "could not be checked: " + e);
    }
  }
}
