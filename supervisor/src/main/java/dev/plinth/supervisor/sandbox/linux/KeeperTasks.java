package dev.plinth.supervisor.sandbox.linux;

import static dev.plinth.bridge.linux.Fcntl.*;

import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Message;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.sandbox.broker.dispatch.Broker;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import dev.plinth.supervisor.sandbox.linux.setup.Namespaces;
import dev.plinth.supervisor.sandbox.linux.setup.SetupSteps;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the keeper does for a whole session, since only it is inside the session's namespaces. */
final class KeeperTasks {
  private KeeperTasks() {}

  static Keeper spawn(Distribution distribution) throws IOException {
    Broker.forkLock().lock();
    try {
      Keeper keeper = Keeper.spawn(distribution.program("keeper"));
      try {
        // Its first answer shows that it has closed what it inherited.
        keeper.run(new SyscallBatch()).close();
      } catch (IOException e) {
        keeper.close();
        throw e;
      }
      return keeper;
    } finally {
      Broker.forkLock().unlock();
    }
  }

  /** Returns the session's root directory. */
  static Descriptor prepare(
      Tier tier, KernelFeatures features, Keeper keeper, @Nullable Namespaces namespaces)
      throws IOException {
    SyscallBatch script = new SyscallBatch();
    if (namespaces != null) {
      namespaces.enter(keeper, script);
    }
    if (tier != Tier.NONE) {
      SetupSteps.emptyBoundingSet(script);
    }
    SetupSteps.forbidNewPrivileges(script);
    // One layer for the whole session, since sibling layers could not signal each other.
    // It would fail every move between directories with EXDEV, unless the broker makes them.
    boolean scoped = tier.hasBroker() && features.landlockAbi() >= Landlock.ABI_SCOPES;
    try (Landlock scopes = scoped ? Landlock.scopes() : null) {
      if (scopes != null) {
        scopes.enforce(script);
      }
      script.keep(
          "open the root directory",
          Syscall.OPENAT,
          AT_FDCWD,
          OsText.encode("/"),
          O_PATH | O_CLOEXEC);
      try (Message reply = keeper.run(script)) {
        return reply.takeDescriptor();
      }
    }
  }

  static int newTcpSocket(Keeper keeper, boolean ipv6) throws IOException {
    SyscallBatch script = new SyscallBatch();
    script.keep(
        "make a socket",
        Syscall.SOCKET,
        ipv6 ? Sockets.AF_INET6 : Sockets.AF_INET,
        Sockets.SOCK_STREAM | Sockets.SOCK_CLOEXEC,
        0);
    try (Message reply = keeper.run(script)) {
      return reply.takeDescriptor().release();
    }
  }

  static void bind(
      Keeper keeper, Descriptor socket, byte[] address, Descriptor directory, int umask)
      throws IOException {
    SyscallBatch script = new SyscallBatch();
    script.add("enter the socket's directory", Syscall.FCHDIR, directory);
    script.tryTo(Syscall.UMASK, umask);
    script.add("bind", Syscall.BIND, socket, address, address.length);
    script.tryTo(Syscall.CHDIR, OsText.encode("/"));
    keeper.run(script).close();
  }
}
