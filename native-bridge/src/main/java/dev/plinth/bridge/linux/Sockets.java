package dev.plinth.bridge.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Socket constants, addresses and queries. */
public final class Sockets {
  public static final int AF_UNSPEC = 0;
  public static final int AF_UNIX = 1;
  public static final int AF_INET = 2;
  public static final int AF_INET6 = 10;
  public static final int AF_NETLINK = 16;
  public static final int AF_VSOCK = 40;

  public static final int SOCK_STREAM = 1;
  public static final int SOCK_DGRAM = 2;
  public static final int SOCK_SEQPACKET = 5;
  public static final int SOCK_TYPE_MASK = 0xF;
  public static final int SOCK_CLOEXEC = Fcntl.O_CLOEXEC;

  public static final int MSG_DONTWAIT_NOSIGNAL = 0x4040;

  public static final int IPPROTO_TCP = 6;
  public static final int IPPROTO_UDP = 17;
  public static final int IPPROTO_IPV6 = 41;
  public static final int NETLINK_ROUTE = 0;
  public static final int NETLINK_SOCK_DIAG = 4;

  public static final int SO_REUSEADDR = 2;
  public static final int SO_TYPE = 3;
  public static final int SO_PROTOCOL = 38;
  public static final int SO_DOMAIN = 39;
  public static final int SO_BINDTOIFINDEX = 62;
  public static final int IPV6_V6ONLY = 26;

  public static final int MAX_ADDRESS_BYTES = 128;
  public static final int MAX_UNIX_ADDRESS_BYTES = 110;

  private static final int SOL_SOCKET = 1;
  private static final int SHUT_WR = 1;
  private static final int SOCK_DIAG_BY_FAMILY = 20;
  private static final int NLM_F_REQUEST_DUMP = 0x301;
  private static final int NLMSG_DONE = 3;
  private static final int ANY_STATE = -1;
  private static final int SOCKETS_IN_ONE_REPLY = 24;
  private static final int TABLE_PAGE_BYTES = 4096;
  private static final int MAX_ROW_BYTES = 256;
  private static final int TCP_LISTEN = 10;

  private Sockets() {}

  public static Descriptor create(int family, int type, int protocol) throws ErrnoException {
    return Kernel.open(Syscall.SOCKET, family, type | SOCK_CLOEXEC, protocol);
  }

  public static int option(Descriptor socket, int name) throws ErrnoException {
    return option(socket, SOL_SOCKET, name);
  }

  public static int option(Descriptor socket, int level, int name) throws ErrnoException {
    ByteBuffer value = Kernel.struct(4);
    Kernel.call(Syscall.GETSOCKOPT, socket, level, name, value, Kernel.struct(4).putInt(0, 4));
    return value.getInt(0);
  }

  public static void setOption(Descriptor socket, int name, int value) throws ErrnoException {
    setOption(socket, SOL_SOCKET, name, value);
  }

  public static void setOption(Descriptor socket, int level, int name, int value)
      throws ErrnoException {
    Kernel.call(Syscall.SETSOCKOPT, socket, level, name, Kernel.struct(4).putInt(0, value), 4);
  }

  public static boolean isUdp(Descriptor socket) throws ErrnoException {
    return option(socket, SO_PROTOCOL) == IPPROTO_UDP;
  }

  /** Makes every later send fail. The kernel does that even as it reports "not connected". */
  public static void stopSending(Descriptor socket) {
    Kernel.attempt(Syscall.SHUTDOWN, socket, SHUT_WR);
  }

  public static byte[] localAddress(Descriptor socket) throws ErrnoException {
    return address(Syscall.GETSOCKNAME, socket);
  }

  public static byte[] peerAddress(Descriptor socket) throws ErrnoException {
    return address(Syscall.GETPEERNAME, socket);
  }

  private static byte[] address(Syscall call, Descriptor socket) throws ErrnoException {
    ByteBuffer address = Kernel.struct(MAX_ADDRESS_BYTES);
    ByteBuffer size = Kernel.struct(4).putInt(0, MAX_ADDRESS_BYTES);
    Kernel.call(call, socket, address, size);
    byte[] bytes = new byte[size.getInt(0)];
    address.get(bytes);
    return bytes;
  }

  /** The family of a sockaddr, or -1 if it is too short to have one. */
  public static int family(byte[] address) {
    return address.length < 2
        ? -1
        : ByteBuffer.wrap(address).order(ByteOrder.nativeOrder()).getChar();
  }

  /** Reads a sockaddr_in or sockaddr_in6. A mapped IPv4 address comes back as IPv4. */
  public static InetSocketAddress internetAddress(byte[] address) throws ErrnoException {
    boolean six = family(address) == AF_INET6;
    if (address.length < (six ? 24 : 16)) {
      throw new ErrnoException("socket address", Errno.EINVAL);
    }
    if (!six && family(address) != AF_INET) {
      throw new ErrnoException("socket address", Errno.EAFNOSUPPORT);
    }
    try {
      byte[] host = Arrays.copyOfRange(address, six ? 8 : 4, six ? 24 : 8);
      return new InetSocketAddress(
          InetAddress.getByAddress(host), ByteBuffer.wrap(address).getChar(2));
    } catch (UnknownHostException e) {
      throw new AssertionError("an address of 4 or 16 bytes is always valid", e);
    }
  }

  public static byte[] unixAddress(byte[] path) {
    byte[] address = new byte[2 + path.length];
    ByteBuffer.wrap(address).order(ByteOrder.nativeOrder()).putShort((short) AF_UNIX).put(path);
    return address;
  }

  /** The inodes of the TCP sockets that listen on a port in this process's network. */
  public static Set<Long> listenersOn(int port) throws IOException {
    try {
      return diagnosed(IPPROTO_TCP, 1 << TCP_LISTEN, port);
    } catch (ErrnoException noTcpDiag) {
      return tabledListeners(port);
    }
  }

  /**
   * The inodes of the UDP sockets that are bound to a port in this process's network. Empty if they
   * cannot be listed at one go: the kernel goes on by position, and so skips a socket whenever an
   * earlier one has closed in between.
   */
  public static Optional<Set<Long>> datagramSocketsOn(int port) throws IOException {
    try {
      return Optional.of(diagnosed(IPPROTO_UDP, ANY_STATE, port))
          .filter(inodes -> inodes.size() <= SOCKETS_IN_ONE_REPLY);
    } catch (ErrnoException noUdpDiag) {
      return tabledDatagramSockets(port);
    }
  }

  static Optional<Set<Long>> tabledDatagramSockets(int port) throws IOException {
    Set<Long> inodes = new HashSet<>();
    for (Path table : tables("udp")) {
      try (InputStream in = Files.newInputStream(table)) {
        byte[] page = new byte[TABLE_PAGE_BYTES];
        int size = Math.max(0, in.read(page));
        if (size > page.length - MAX_ROW_BYTES) {
          return Optional.empty();
        }
        addInodes(rowsOf(new String(page, 0, size, ISO_8859_1).lines()), port, inodes);
      }
    }
    return Optional.of(inodes);
  }

  /** Slower, as the kernel writes out every socket. The listeners come first. */
  static Set<Long> tabledListeners(int port) throws IOException {
    Set<Long> inodes = new HashSet<>();
    for (Path table : tables("tcp")) {
      try (Stream<String> lines = Files.lines(table)) {
        addInodes(
            rowsOf(lines).takeWhile(row -> Integer.parseInt(row[3], 16) == TCP_LISTEN),
            port,
            inodes);
      }
    }
    return inodes;
  }

  private static List<Path> tables(String protocol) {
    Path four = Path.of("/proc/net", protocol);
    Path six = Path.of("/proc/net", protocol + "6");
    return Files.notExists(six) ? List.of(four) : List.of(four, six);
  }

  private static Stream<String[]> rowsOf(Stream<String> table) {
    return table.skip(1).map(row -> row.strip().split(" +", -1));
  }

  private static void addInodes(Stream<String[]> rows, int port, Set<Long> inodes) {
    String suffix = ":%04X".formatted(port);
    rows.filter(row -> row[1].endsWith(suffix)).forEach(row -> inodes.add(Long.parseLong(row[9])));
  }

  private static Set<Long> diagnosed(int protocol, int states, int port) throws ErrnoException {
    Set<Long> inodes = new HashSet<>();
    try (Descriptor netlink = create(AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG)) {
      for (int family : new int[] {AF_INET, AF_INET6}) {
        // nlmsghdr, then inet_diag_req_v2.
        ByteBuffer request = Kernel.struct(72).putInt(0, 72);
        request.putShort(4, (short) SOCK_DIAG_BY_FAMILY).putShort(6, (short) NLM_F_REQUEST_DUMP);
        request.put(16, (byte) family).put(17, (byte) protocol).putInt(20, states);
        request.putShort(24, Short.reverseBytes((short) port));
        Kernel.call(Syscall.SENDTO, netlink, request, request.capacity(), 0, 0, 0);
        collectInodes(netlink, inodes);
      }
    }
    return inodes;
  }

  private static void collectInodes(Descriptor netlink, Set<Long> inodes) throws ErrnoException {
    ByteBuffer reply = Kernel.struct(8192);
    while (true) {
      long size = Kernel.call(Syscall.RECVFROM, netlink, reply, reply.capacity(), 0, 0, 0);
      for (int at = 0; at < size; at += (reply.getInt(at) + 3) & ~3) {
        int type = reply.getShort(at + 4);
        if (type == SOCK_DIAG_BY_FAMILY) {
          inodes.add(Integer.toUnsignedLong(reply.getInt(at + 16 + 68)));
        } else if (type == NLMSG_DONE && reply.getInt(at + 16) == 0) {
          return;
        } else {
          throw new ErrnoException("sock_diag", -reply.getInt(at + 16));
        }
      }
    }
  }
}
