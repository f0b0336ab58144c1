package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.sandbox.broker.TempSpace;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import java.util.HashSet;
import java.util.Set;

/** Temp on filesystems of the session's own, which vanish with its namespaces. */
record PrivateTemp(Set<Long> devices) implements TempSpace {
  static PrivateTemp below(Descriptor root, Namespaces namespaces) throws ErrnoException {
    Set<Long> devices = new HashSet<>();
    for (String path : TempFolders.ROOTS) {
      Stat stat = Stat.at(root.number(), OsText.encode(path.substring(1)));
      if (stat != null && !namespaces.isVisible(path)) {
        devices.add(stat.device());
      }
    }
    return new PrivateTemp(devices);
  }

  // By device, since a descriptor from outside can lead to the host's own /tmp.
  @Override
  public boolean holds(String path, long device, Zone zone) {
    return devices.contains(device);
  }
}
