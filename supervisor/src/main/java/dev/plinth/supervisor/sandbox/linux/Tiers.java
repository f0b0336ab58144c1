package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Architecture;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.Containment;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the best tier that the kernel allows, by trying each in turn. */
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
    try {
      return best(wish, KernelFeatures.probe(wish.abiCap(), wish.wslInterop()));
    } catch (IOException e) {
      // Nothing is remembered of a call that throws, so the next one starts from the best tier.
      throw new PlinthException(
          "containment could not be tried out, so nothing ran: "
              + (e instanceof FileSystemException ? "" : "cannot ")
              + e.getMessage()
              + ". Check that /tmp has room and that memory, processes and open files are to"
              + " spare, then try again.",
          e);
    }
  }

  private static Containment best(Wish wish, KernelFeatures features) throws IOException {
    if (wish.tier().equals(Tier.NONE.label())) {
      return containment(
          Tier.NONE, features, wish, List.of("linux.tier is set to none. Remove that setting."));
    }
    boolean forced = !wish.tier().equals("auto");
    List<String> obstacles = new ArrayList<>();
    for (Tier tier : List.of(Tier.FULL, Tier.LANDLOCK, Tier.MOUNTS)) {
      if (forced && !tier.label().equals(wish.tier())) {
        continue;
      }
      Optional<TierDiagnosis.Obstacle> obstacle =
          TierProbe.run(tier, features, wish.distribution());
      if (obstacle.isEmpty()) {
        return containment(tier, features, wish, obstacles);
      }
      obstacles.add(obstacle.get().explain(tier));
    }
    String why = String.join(" ", obstacles);
    throw new PlinthException(
        forced
            ? "linux.tier asks for %s, so nothing ran. %s Or set linux.tier to auto."
                .formatted(wish.tier(), why)
            : "this host cannot contain a command, so nothing ran. "
                + why
                + " To run commands uncontained, each after a prompt, the person can set"
                + " tier = \"none\" under [linux] in ~/.plinth/config.toml.");
  }

  private static Containment containment(
      Tier tier, KernelFeatures features, Wish wish, List<String> obstacles) {
    return new LinuxContainment(
        tier,
        features,
        wish.distribution(),
        new Keepers(tier, features, wish.distribution()),
        TierLimits.guarantees(tier, features, obstacles));
  }
}
