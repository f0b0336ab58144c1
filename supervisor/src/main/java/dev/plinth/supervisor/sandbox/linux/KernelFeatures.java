package dev.plinth.supervisor.sandbox.linux;

import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Listener;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/**
 * What this kernel, under whatever filter the supervisor itself has, was found to do. Interop
 * counts only where the profile grants it.
 */
public record KernelFeatures(
    int landlockAbi,
    boolean waitsKillably,
    boolean takesDescriptors,
    boolean mutesDatagrams,
    boolean wslInterop) {
  private static final int EADDRNOTAVAIL = 99;
  private static final Set<Integer> NO_LOOPBACK =
      Set.of(EADDRNOTAVAIL, Errno.EAFNOSUPPORT, Errno.EPROTONOSUPPORT, Errno.ENETUNREACH);

  static KernelFeatures probe(int abiCap, boolean interopGranted) throws ErrnoException {
    return new KernelFeatures(
        Math.min(Landlock.abi(), abiCap),
        Listener.canWaitKillably(),
        canTakeDescriptors(),
        canMuteDatagrams(),
        interopGranted && Files.isDirectory(Path.of(BrokerSettings.WSL_SOCKETS)));
  }

  BrokerSettings brokerSettings(Tier tier) {
    return new BrokerSettings(
        !tier.hasNamespaces(),
        landlockAbi,
        waitsKillably,
        takesDescriptors,
        mutesDatagrams,
        wslInterop);
  }

  private static boolean canTakeDescriptors() throws ErrnoException {
    try (Descriptor self = Kernel.open(Syscall.PIDFD_OPEN, ProcessHandle.current().pid(), 0);
        Descriptor copy = Kernel.open(Syscall.PIDFD_GETFD, self, self, 0)) {
      return copy.number() >= 0;
    } catch (ErrnoException e) {
      if (!TierDiagnosis.isRefusal(e.errno())) {
        throw new ErrnoException("copy a descriptor", e.errno());
      }
      return false;
    }
  }

  /** No manual promises that shutdown stops an unconnected socket, so a socket sends to itself. */
  private static boolean canMuteDatagrams() throws ErrnoException {
    byte[] loopback = {Sockets.AF_INET, 0, 0, 0, 127, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0};
    try (Descriptor socket = Sockets.create(Sockets.AF_INET, Sockets.SOCK_DGRAM, 0)) {
      Sockets.stopSending(socket);
      Kernel.call(Syscall.BIND, socket, loopback, loopback.length);
      byte[] own = Sockets.localAddress(socket);
      return Kernel.attempt(Syscall.SENDTO, socket, new byte[1], 1, 0, own, own.length)
          == Errno.EPIPE;
    } catch (ErrnoException e) {
      if (!TierDiagnosis.isRefusal(e.errno()) && !NO_LOOPBACK.contains(e.errno())) {
        throw new ErrnoException("try a loopback socket", e.errno());
      }
      return false;
    }
  }
}
