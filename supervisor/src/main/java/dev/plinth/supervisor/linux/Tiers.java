package dev.plinth.supervisor.linux;

import dev.plinth.bridge.linux.Architecture;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.containment.Containment;
import dev.plinth.supervisor.host.Distribution;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the best tier that works, by trying each in turn. */
public final class Tiers {
  private record Wish(String tier, int abiCap, boolean wslInterop, Distribution distribution) {}

  private static final Map<Wish, Containment> FOUND = new ConcurrentHashMap<>();

  private Tiers() {}

  public static Containment select(Profile profile, Distribution distribution) {
    return FOUND.computeIfAbsent(
        new Wish(profile.linuxTier(), profile.landlockAbi(), profile.wslInterop(), distribution),
        Tiers::probe);
  }

  private static Containment probe(Wish wish) {
    if (!Architecture.isSupported()) {
      throw new PlinthException(
          "Plinth has no syscall table for "
              + System.getProperty("os.arch")
              + ". It runs on x86-64 and aarch64.");
    }
    KernelFeatures features = KernelFeatures.probe(wish.abiCap(), wish.wslInterop());
    boolean forced = !wish.tier().equals("auto");
    List<String> obstacles = new ArrayList<>();
    for (Tier tier : List.of(Tier.FULL, Tier.LANDLOCK, Tier.MOUNTS)) {
      if (forced && !tier.label().equals(wish.tier())) {
        continue;
      }
      try {
        Probe.run(tier, features, wish.distribution());
        return new LinuxContainment(
            tier, features, wish.distribution(), TierLimits.guarantees(tier, features, obstacles));
      } catch (IOException e) {
        obstacles.add(Obstacles.explain(tier, e, wish.distribution()));
      }
    }
    if (forced) {
      throw new PlinthException(
          "linux.tier asks for "
              + wish.tier()
              + ", so nothing ran. "
              + String.join(" ", obstacles)
              + " Or set linux.tier to auto.");
    }
    return new LinuxContainment(
        Tier.NONE,
        features,
        wish.distribution(),
        TierLimits.guarantees(Tier.NONE, features, obstacles));
  }
}
