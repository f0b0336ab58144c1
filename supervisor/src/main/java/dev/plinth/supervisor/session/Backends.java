package dev.plinth.supervisor.session;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.Containment;
import dev.plinth.supervisor.sandbox.linux.Tiers;
import dev.plinth.supervisor.sandbox.macos.Seatbelt;
import dev.plinth.supervisor.sandbox.windows.WindowsContainment;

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
                  + HostSystem.NAME
                  + ". Run it in a Linux virtual machine.");
    };
  }
}
