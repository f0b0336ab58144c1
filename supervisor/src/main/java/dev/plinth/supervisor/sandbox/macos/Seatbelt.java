package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.Containment;
import dev.plinth.supervisor.sandbox.Guarantees;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Containment through {@code sandbox-exec}. */
public final class Seatbelt implements Containment {
  private static final Guarantees GUARANTEES =
      new Guarantees(
          "seatbelt",
          true,
          Set.of(Guarantee.FILESYSTEM, Guarantee.NETWORK, Guarantee.SECRETS, Guarantee.PROCESSES),
          List.of(
              "A folder that is moved in can bring a repository or settings along. They are renamed when the command ends.",
              "A hard link that already exists in a package, a cache or a folder that is only read reaches a protected file under its other name.",
              "Undo compares files after a command, so a deletion is reported and not asked about, and your own edits meanwhile count as the command's. Deny rules do not see programs that start later.",
              "The git gate judges git's arguments, but not each file that git then writes. Only git found on PATH goes through it.",
              "Denials are read from the system log, which only administrators can follow and which can be late or drop some.",
              "Other machines can reach a command's server unless it listens on loopback, and a command can reach a local server that starts after it. Unix sockets work only in $TMPDIR, and /tmp is not writable.",
              "A command cannot signal what an earlier command started.",
              "A settings file that holds a token cannot be read at all, and a missing parent of a cache cannot be made.",
              "The system's certificate service fetches addresses that a certificate names, without the proxy."),
          List.of());

  private static final Map<Distribution, Seatbelt> PROBED = new ConcurrentHashMap<>();

  private final MacSystem mac;
  private final DenialLog log;

  private Seatbelt(MacSystem mac, DenialLog log) {
    this.mac = mac;
    this.log = log;
  }

  /**
   * The backend, once it has been seen to work.
   *
   * @throws PlinthException if it does not
   */
  public static Containment probed(Distribution distribution) {
    return PROBED.computeIfAbsent(distribution, any -> probe(MacSystem.real(distribution)));
  }

  static Seatbelt probe(MacSystem mac) {
    try {
      DenialLog log = new DenialLog(mac);
      try {
        SeatbeltProbe.run(mac, log);
      } catch (IOException | RuntimeException e) {
        log.close();
        throw e;
      }
      return new Seatbelt(mac, log);
    } catch (IOException e) {
      throw new PlinthException(
          "cannot "
              + e.getMessage()
              + ", so nothing ran. Seatbelt does not nest: if Plinth was started inside another"
              + " sandbox, such as an agent's own, turn that one off and run `plinth stop`.",
          e);
    }
  }

  @Override
  public Guarantees guarantees() {
    return GUARANTEES;
  }

  @Override
  public Sandbox open(SandboxPaths site) {
    try {
      return new SeatbeltSandbox(mac, log, site);
    } catch (IOException e) {
      throw SeatbeltSandbox.failure(e);
    }
  }
}
