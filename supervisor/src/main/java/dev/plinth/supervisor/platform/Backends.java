package dev.plinth.supervisor.platform;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.containment.Containment;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.HostSystem;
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
    return switch (HostSystem.CURRENT) {
      case LINUX -> Tiers.select(profile, distribution);
      case MACOS -> Seatbelt.probed(distribution);
      case WINDOWS -> new WindowsContainment();
      case OTHER ->
          throw new PlinthException(
              "Plinth has no containment for "
                  + System.getProperty("os.name")
                  + ". Run it in a Linux virtual machine.");
    };
  }
}
