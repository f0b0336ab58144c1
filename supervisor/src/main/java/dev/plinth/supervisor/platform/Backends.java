package dev.plinth.supervisor.platform;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.containment.Containment;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.linux.Tiers;
import dev.plinth.supervisor.macos.Seatbelt;
import dev.plinth.supervisor.windows.WindowsContainment;

/** The one place that knows every backend. */
public final class Backends {
  private Backends() {}

  /**
   * The best containment that works here, or the one that the profile forces. A probe that
   * succeeded is remembered.
   *
   * @throws PlinthException if a forced tier does not work
   */
  public static Containment select(Profile profile, Distribution distribution) {
    String system = System.getProperty("os.name");
    if (system.equals("Linux")) {
      return Tiers.select(profile, distribution);
    }
    if (system.startsWith("Mac")) {
      return Seatbelt.probed(distribution);
    }
    if (system.startsWith("Windows")) {
      return new WindowsContainment();
    }
    throw new PlinthException(
        "Plinth has no containment for " + system + ". Run it in a Linux virtual machine.");
  }
}
