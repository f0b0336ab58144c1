package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.Containment;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import java.io.IOException;

/** A tier that the probe has shown to work. */
record LinuxContainment(
    Tier tier,
    KernelFeatures features,
    Distribution distribution,
    Keepers keepers,
    Guarantees guarantees)
    implements Containment {
  @Override
  public void expectSession() {
    keepers.expect(tier.hasNamespaces() ? Namespaces.forAnySession() : null);
  }

  @Override
  public Sandbox open(SandboxPaths site) {
    try {
      return LinuxSandbox.open(tier, features, distribution, keepers, site);
    } catch (IOException e) {
      throw LinuxSandbox.failure(e);
    }
  }
}
