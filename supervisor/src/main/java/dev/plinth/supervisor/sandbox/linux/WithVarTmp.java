package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.sandbox.broker.TempSpace;

/** Adds the host's /var/tmp to a private temp. It is not replaced, since people keep work there. */
record WithVarTmp(TempSpace own, SharedTemp host) implements TempSpace {
  @Override
  public boolean holds(String path, long device, Zone zone) {
    return (path.startsWith(VAR_TMP) ? host : own).holds(path, device, zone);
  }

  @Override
  public void appeared(String path) {
    (path.startsWith(VAR_TMP) ? host : own).appeared(path);
  }
}
