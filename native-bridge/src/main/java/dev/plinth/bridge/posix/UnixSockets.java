package dev.plinth.bridge.posix;

import static dev.plinth.bridge.posix.ErrnoException.check;
import static dev.plinth.bridge.posix.ErrnoException.retrying;

import com.sun.jna.Platform;
import java.util.List;

/** Unix stream sockets. */
public final class UnixSockets {
  /** The longest path that fits an address on both systems. */
  public static final int MAX_PATH_BYTES = 103;

  static final int SOL_SOCKET = Errno.pick(1, 0xffff);

  private static final int AF_UNIX = 1;
  private static final int SOCK_STREAM = 1;
  private static final int SHUT_RDWR = 2;
  private static final int BACKLOG = 1024;
  private static final int SO_PEERCRED = 17;
  private static final int SOL_LOCAL = 0;
  private static final int LOCAL_PEERCRED = 1;
  private static final int LOCAL_PEERPID = 2;

  private UnixSockets() {}

  /** Who is at the other end. The pid is 0 if it is not visible from here. */
  public record Peer(int pid, int uid) {}

  public static List<Descriptor> pair() throws ErrnoException {
    int[] ends = new int[2];
    check("socketpair", Libc.socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    return List.of(Descriptor.closingOnExec(ends[0]), Descriptor.closingOnExec(ends[1]));
  }

  public static Descriptor listen(byte[] path) throws ErrnoException {
    byte[] address = address(path);
    try (Descriptor socket = create()) {
      check("bind", Libc.bind(socket.number(), address, address.length));
      check("listen", Libc.listen(socket.number(), BACKLOG));
      return new Descriptor(socket.release());
    }
  }

  public static Descriptor connect(byte[] path) throws ErrnoException {
    byte[] address = address(path);
    try (Descriptor socket = create()) {
      retrying("connect", () -> Libc.connect(socket.number(), address, address.length));
      return new Descriptor(socket.release());
    }
  }

  /** Takes the next connection from a listener of any family. */
  public static Descriptor accept(Descriptor listener) throws ErrnoException {
    return Descriptor.closingOnExec(retrying("accept", () -> Libc.accept(listener.number(), 0, 0)));
  }

  /** Ends the connection both ways and wakes blocked readers. It may already be gone. */
  public static void shutdown(Descriptor socket) {
    Libc.shutdown(socket.number(), SHUT_RDWR);
  }

  public static Peer peer(Descriptor socket) throws ErrnoException {
    if (Platform.isMac()) {
      return new Peer(
          option(socket, SOL_LOCAL, LOCAL_PEERPID, 1)[0],
          option(socket, SOL_LOCAL, LOCAL_PEERCRED, 19)[1]);
    }
    int[] credentials = option(socket, SOL_SOCKET, SO_PEERCRED, 3);
    return new Peer(credentials[0], credentials[1]);
  }

  private static int[] option(Descriptor socket, int level, int name, int words)
      throws ErrnoException {
    int[] value = new int[words];
    int[] size = {words * Integer.BYTES};
    check("getsockopt", Libc.getsockopt(socket.number(), level, name, value, size));
    return value;
  }

  private static Descriptor create() throws ErrnoException {
    return Descriptor.closingOnExec(check("socket", Libc.socket(AF_UNIX, SOCK_STREAM, 0)));
  }

  private static byte[] address(byte[] path) throws ErrnoException {
    if (path.length > MAX_PATH_BYTES) {
      throw new ErrnoException("socket address", Errno.ENAMETOOLONG);
    }
    byte[] address = new byte[2 + path.length + 1];
    // Darwin has a length byte and then the family; Linux has a little-endian family.
    address[Platform.isMac() ? 1 : 0] = AF_UNIX;
    System.arraycopy(path, 0, address, 2, path.length);
    return address;
  }
}
