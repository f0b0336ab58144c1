package dev.plinth.supervisor.sandbox.broker.ipc;

import static dev.plinth.bridge.linux.Fcntl.AT_FDCWD;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Proc;
import dev.plinth.bridge.linux.Sockets;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.PinnedLocation;
import dev.plinth.supervisor.sandbox.broker.Reply;
import dev.plinth.supervisor.sandbox.broker.SyscallDenied;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import dev.plinth.supervisor.sandbox.broker.TrappedPathResolver;
import dev.plinth.supervisor.sandbox.broker.WriteCheck;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Tells a session's own Unix sockets from the host's, whatever Landlock covers. */
final class UnixSocketCalls {
  /** Daemons that libc asks by itself and does without. Refusing them is not worth a line. */
  private static final Pattern OPTIONAL_SERVICE =
      Pattern.compile(
          "/run/(nscd/socket|systemd/(userdb/.*|journal/.*|resolve/.*))|/var/lib/sss/.*|/dev/log");

  private final BrokerSettings settings;
  private final OwnEndpoints endpoints;
  private final HeldSockets heldSockets;
  private final SessionIpc.Binder binder;

  UnixSocketCalls(
      BrokerSettings settings,
      OwnEndpoints endpoints,
      HeldSockets heldSockets,
      SessionIpc.Binder binder) {
    this.settings = settings;
    this.endpoints = endpoints;
    this.heldSockets = heldSockets;
    this.binder = binder;
  }

  Reply connect(TrappedCall caller, Descriptor socket, byte[] address) throws IOException {
    String path = pathIn(address);
    if (path.isEmpty()) {
      requireAbstract(address);
      Descriptor own = new Descriptor(socket.release());
      return new Reply.Later(() -> heldSockets.connect(own, address), List.of(own));
    }
    try (PinnedLocation target = find(caller, path)) {
      Stat stat = target.existing();
      FileCalls.requireAccess(target.file(), Fcntl.W_OK);
      if (stat.type() != Stat.S_IFSOCK) {
        throw new ErrnoException("connect", Errno.ECONNREFUSED);
      }
      if (!endpoints.files.contains(stat)) {
        requireGranted(caller, target);
      }
      Descriptor own = new Descriptor(socket.release());
      Descriptor pin = new Descriptor(target.file().release());
      return new Reply.Later(
          () -> heldSockets.connect(own, Sockets.unixAddress(Proc.pathTo(pin))), List.of(own, pin));
    }
  }

  void bind(TrappedCall caller, Descriptor socket, byte[] address) throws IOException {
    String path = pathIn(address);
    if (path.isEmpty()) {
      Kernel.call(Syscall.BIND, socket, address, address.length);
      endpoints.addAbstract(Sockets.localAddress(socket));
      return;
    }
    int umask = caller.umask();
    TrappedPathResolver resolver = TrappedPathResolver.changing(caller, AT_FDCWD);
    try (Descriptor cwd = caller.pin(AT_FDCWD, 0);
        PinnedLocation entry = resolver.toEntry(path, cwd)) {
      if (entry.stat() != null) {
        throw new ErrnoException("bind", Errno.EADDRINUSE);
      }
      if (entry.hasTrailingSlash()) {
        throw new ErrnoException("bind", Errno.ENOENT);
      }
      if (!resolver.wentThroughProc() && (resolver.followedLinks() || path.contains(".."))) {
        caller.scope.requireEverything();
      }
      // The keeper may hold capabilities that the command does not.
      FileCalls.requireAccess(entry.parent(), Fcntl.W_OK | Fcntl.X_OK);
      new WriteCheck(caller)
          .create(
              entry,
              Act.CREATE,
              () -> {
                // getsockname repeats the address, so the given one is used where it surely leads
                // here.
                if (resolver.wentThroughProc()) {
                  binder.bind(socket, Sockets.unixAddress(entry.spelling()), entry.parent(), umask);
                } else {
                  binder.bind(socket, address, cwd, umask);
                }
                return Reply.ZERO;
              });
      endpoints.files.add(
          FileCalls.pin(entry.parent().number(), entry.spelling(), Fcntl.O_NOFOLLOW));
    }
  }

  /** Looks in the host's temp too, where agents such as ssh's put their sockets. */
  private static PinnedLocation find(TrappedCall caller, String path) throws IOException {
    try {
      PinnedLocation location = new TrappedPathResolver(caller, AT_FDCWD, 0).toFile(path, true);
      if (location.stat() != null) {
        return location;
      }
      location.close();
    } catch (ErrnoException e) {
      if (e.errno() != Errno.ENOENT) {
        throw e;
      }
    }
    if (!TempFolders.contain(path)) {
      throw new ErrnoException("connect", Errno.ENOENT);
    }
    return PinnedLocation.of(
        caller.longPaths,
        FileCalls.pin(AT_FDCWD, OsText.encode(path), 0, Fcntl.RESOLVE_NO_SYMLINKS));
  }

  private void requireGranted(TrappedCall caller, PinnedLocation target) throws IOException {
    if (Subtrees.contains(BrokerSettings.WSL_SOCKETS, target.path())) {
      if (settings.wslInterop()) {
        return;
      }
      throw new SyscallDenied(
          new Denial(
              Denial.Kind.SOCKET,
              target.path(),
              "wsl.interop",
              "a Windows program would run uncontained",
              "Use a Linux program, or ask the person to set interop = true under [wsl] in the profile."));
    }
    Denial denial = caller.commandState.launch().network().judgeSocket(target.path());
    if (denial == null) {
      return;
    }
    if (OPTIONAL_SERVICE.matcher(target.path()).matches() || isStale(target)) {
      throw new ErrnoException("connect", Errno.ECONNREFUSED);
    }
    throw new SyscallDenied(denial);
  }

  /**
   * Whether nothing is bound there. A datagram connect tells, and the server sees nothing of it.
   */
  private static boolean isStale(PinnedLocation target) throws ErrnoException {
    byte[] address = Sockets.unixAddress(Proc.pathTo(target.file()));
    try (Descriptor probe = Sockets.create(Sockets.AF_UNIX, Sockets.SOCK_DGRAM, 0)) {
      return Kernel.attempt(Syscall.CONNECT, probe, address, address.length) == Errno.ECONNREFUSED;
    }
  }

  private void requireAbstract(byte[] address) throws IOException {
    if (settings.sharesHost() && !endpoints.hasAbstract(address)) {
      String name = "@" + OsText.decode(Arrays.copyOfRange(address, 3, address.length));
      throw new SyscallDenied(
          new Denial(
              Denial.Kind.SOCKET,
              name,
              "network.socket",
              "this session did not make that abstract socket",
              "Use the service's socket file, and add it to network.sockets."),
          Errno.ECONNREFUSED);
    }
  }

  /** Empty for an abstract or unnamed address. */
  private static String pathIn(byte[] address) throws ErrnoException {
    if (address.length > Sockets.MAX_UNIX_ADDRESS_BYTES) {
      throw new ErrnoException("socket address", Errno.EINVAL);
    }
    int end = 2;
    while (end < address.length && address[end] != 0) {
      end++;
    }
    return OsText.decode(Arrays.copyOfRange(address, 2, end));
  }
}
