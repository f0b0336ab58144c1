package dev.plinth.platform.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.platform.support.Folder;
import dev.plinth.platform.support.Home;
import dev.plinth.platform.support.HostProcesses;
import dev.plinth.platform.support.Result;
import java.util.List;

/** The size of a soak, which is the short form unless system properties say otherwise. */
final class Soak {
  static final int CLIENTS = Integer.getInteger("plinth.soak.clients", 32);
  static final int COMMANDS = Integer.getInteger("plinth.soak.commands", 400);
  static final int KILLS = Integer.getInteger("plinth.soak.kills", 6);
  static final long SEED = Long.getLong("plinth.soak.seed", 1);
  static final String TIERS = "dev.plinth.platform.soak.Soak#tiers";

  private Soak() {}

  /** The forced tier, or else the host's best and the one that needs no user namespaces. */
  static List<String> tiers() {
    return Home.TIER.equals("auto") ? List.of("auto", "landlock") : List.of(Home.TIER);
  }

  static Home home(String tier) {
    Home home = new Home();
    home.folder().bare("sed -i 's/^tier = .*/tier = \"" + tier + "\"/' .plinth/config.toml");
    return home;
  }

  static ProcessHandle supervisor(Home home) {
    List<ProcessHandle> supervisors = HostProcesses.supervisors(home.path());
    assertThat(supervisors).hasSize(1);
    return supervisors.get(0);
  }

  static void verifyLedger(Folder folder) {
    Result verified = folder.plinth("log", "--verify");
    assertThat(verified.status()).as("%s", verified).isZero();
  }
}
