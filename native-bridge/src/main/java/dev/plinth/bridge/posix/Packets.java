package dev.plinth.bridge.posix;

import static dev.plinth.bridge.posix.ErrnoException.retrying;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** sendmsg and recvmsg with descriptors. One block holds msghdr, iovec, control data and bytes. */
final class Packets {
  private static final int MAX_DESCRIPTORS = 16;
  private static final int SCM_RIGHTS = 1;
  private static final int MSG_CTRUNC = Errno.pick(0x8, 0x20);
  private static final int MSG_NOSIGNAL = Errno.pick(0x4000, 0x80000);
  private static final int MSG_CMSG_CLOEXEC = Errno.pick(0x40000000, 0);

  // Lengths are size_t on Linux and int on Darwin. Writing an int into zeroed memory serves both.
  private static final int MSG_IOV = 16;
  private static final int MSG_IOVLEN = 24;
  private static final int MSG_CONTROL = 32;
  private static final int MSG_CONTROLLEN = 40;
  private static final int MSG_FLAGS = Errno.pick(48, 44);
  private static final int CMSG_HEAD = Errno.pick(16, 12);

  private static final int IOVEC = 64;
  private static final int CONTROL = 80;
  private static final int CONTROL_BYTES = CMSG_HEAD + MAX_DESCRIPTORS * Integer.BYTES;
  private static final int DATA = 176;

  private Packets() {}

  static void send(Descriptor socket, ByteBuffer bytes, List<Integer> descriptors)
      throws ErrnoException {
    if (descriptors.size() > MAX_DESCRIPTORS) {
      throw new ErrnoException("sendmsg", Errno.EINVAL);
    }
    int size = bytes.remaining();
    try (Memory block = new Memory(DATA + size)) {
      byte[] content = new byte[size];
      bytes.get(content);
      block.write(DATA, content, 0, size);
      for (int sent = 0; sent < size; ) {
        boolean attach = sent == 0 && !descriptors.isEmpty();
        int controlBytes = attach ? CMSG_HEAD + descriptors.size() * Integer.BYTES : 0;
        describe(block, sent, size, controlBytes);
        if (attach) {
          block.setInt(CONTROL, controlBytes);
          block.setInt(CONTROL + CMSG_HEAD - 8, UnixSockets.SOL_SOCKET);
          block.setInt(CONTROL + CMSG_HEAD - 4, SCM_RIGHTS);
          int[] numbers = descriptors.stream().mapToInt(Integer::intValue).toArray();
          block.write(CONTROL + CMSG_HEAD, numbers, 0, numbers.length);
        }
        sent += (int) retrying("sendmsg", () -> Libc.sendmsg(socket.number(), block, MSG_NOSIGNAL));
      }
    }
  }

  /** Fills the array. False if the connection ended first. */
  static boolean receive(Descriptor socket, byte[] into, List<Descriptor> descriptors)
      throws IOException {
    try (Memory block = new Memory(DATA + into.length)) {
      for (int filled = 0; filled < into.length; ) {
        describe(block, filled, into.length, CONTROL_BYTES);
        long count = receiveSome(socket, block);
        if (count == 0) {
          return false;
        }
        collect(block, descriptors);
        if ((block.getInt(MSG_FLAGS) & MSG_CTRUNC) != 0 || descriptors.size() > MAX_DESCRIPTORS) {
          throw new IOException("a message brought more descriptors than could be taken");
        }
        filled += (int) count;
      }
      block.read(DATA, into, 0, into.length);
      return true;
    }
  }

  private static long receiveSome(Descriptor socket, Memory block) throws ErrnoException {
    try {
      return retrying("recvmsg", () -> Libc.recvmsg(socket.number(), block, MSG_CMSG_CLOEXEC));
    } catch (ErrnoException e) {
      // A peer that ends with unread input resets the connection. It has ended all the same.
      if (e.errno() == Errno.ECONNRESET) {
        return 0;
      }
      throw e;
    }
  }

  private static void collect(Memory block, List<Descriptor> descriptors) {
    if (block.getInt(MSG_CONTROLLEN) < CMSG_HEAD
        || block.getInt(CONTROL + CMSG_HEAD - 4) != SCM_RIGHTS) {
      return;
    }
    int count = (Math.min(block.getInt(CONTROL), CONTROL_BYTES) - CMSG_HEAD) / Integer.BYTES;
    for (int number : block.getIntArray(CONTROL + CMSG_HEAD, count)) {
      descriptors.add(Platform.isMac() ? Descriptor.closingOnExec(number) : new Descriptor(number));
    }
  }

  private static void describe(Memory block, int from, int to, int controlBytes) {
    long base = Pointer.nativeValue(block);
    block.clear(DATA);
    block.setLong(IOVEC, base + DATA + from);
    block.setLong(IOVEC + Long.BYTES, to - from);
    block.setLong(MSG_IOV, base + IOVEC);
    block.setInt(MSG_IOVLEN, 1);
    block.setLong(MSG_CONTROL, controlBytes == 0 ? 0 : base + CONTROL);
    block.setInt(MSG_CONTROLLEN, controlBytes);
  }
}
