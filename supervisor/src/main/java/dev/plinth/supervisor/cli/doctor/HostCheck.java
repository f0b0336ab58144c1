package dev.plinth.supervisor.cli.doctor;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.profiles.HostSystem;
import java.util.ArrayList;
import java.util.List;
import oshi.SystemInfo;

/** The facts that a bug report needs. */
final class HostCheck implements Check {
  @Override
  public String name() {
    return "host";
  }

  @Override
  public Finding examine(CheckTarget target) {
    String system = HostSystem.NAME;
    List<String> facts = new ArrayList<>();
    if (HostSystem.LINUX.isCurrent()) {
      int abi = Landlock.abi();
      int cap = target.profile().landlockAbi();
      facts.add(
          abi > 0
              ? "Landlock ABI " + abi + (cap < abi ? ", capped at " + cap + " by the profile" : "")
              : "Landlock is not available");
    }
    facts.add(
        "Java "
            + Runtime.version()
            + ", "
            + Runtime.getRuntime().availableProcessors()
            + " processors");
    try {
      SystemInfo host = new SystemInfo();
      system = host.getOperatingSystem().toString();
      facts.add((host.getHardware().getMemory().getTotal() >> 20) + " MiB of memory");
    } catch (RuntimeException | LinkageError e) {
      facts.add("further facts about the host are unavailable: " + e);
    }
    return new Finding(Severity.NOTE, system + ", " + System.getProperty("os.arch"), facts);
  }
}
