package dev.plinth.supervisor.linux;

import dev.plinth.supervisor.containment.Containment;
import dev.plinth.supervisor.containment.Enclosure;
import dev.plinth.supervisor.containment.Guarantees;
import dev.plinth.supervisor.containment.Site;
import dev.plinth.supervisor.host.Distribution;
import java.io.IOException;

/** A tier that the probe has shown to work. */
record LinuxContainment(
    Tier tier, KernelFeatures features, Distribution distribution, Guarantees guarantees)
    implements Containment {
  @Override
  public Enclosure open(Site site) {
    try {
      return LinuxEnclosure.open(tier, features, distribution, site);
    } catch (IOException e) {
      throw LinuxEnclosure.failure(e);
    }
  }
}
