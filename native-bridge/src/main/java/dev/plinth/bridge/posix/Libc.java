package dev.plinth.bridge.posix;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;

/** Raw bindings, for 64-bit systems. */
final class Libc {
  /** Where JNA keeps the count of fixed arguments in its call flags. */
  private static final int FIXED_ARGUMENTS_SHIFT = 7;

  private static final NativeLibrary LIBRARY = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);

  static {
    Native.register(Libc.class, LIBRARY);
  }

  private Libc() {}

  /** Calls a variadic function, whose convention differs from a fixed one's on Apple silicon. */
  static int variadic(String name, int fixed, Object... arguments) {
    return LIBRARY
        .getFunction(name, Function.C_CONVENTION | (fixed << FIXED_ARGUMENTS_SHIFT))
        .invokeInt(arguments);
  }

  static native String strerror(int errno);

  static native long read(int fd, byte[] buffer, long size);

  static native long read(int fd, ByteBuffer buffer, long size);

  static native long write(int fd, byte[] buffer, long size);

  static native long write(int fd, ByteBuffer buffer, long size);

  static native int close(int fd);

  static native int dup(int fd);

  static native int pipe(int[] fds);

  static native int poll(int[] entries, long count, int timeoutMillis);

  static native int socket(int family, int type, int protocol);

  static native int socketpair(int family, int type, int protocol, int[] fds);

  static native int bind(int fd, byte[] address, int size);

  static native int connect(int fd, byte[] address, int size);

  static native int listen(int fd, int backlog);

  static native int accept(int fd, long address, long size);

  static native int shutdown(int fd, int how);

  static native int getsockopt(int fd, int level, int name, int[] value, int[] size);

  static native int setsockopt(int fd, int level, int name, int[] value, int size);

  static native long sendmsg(int fd, Pointer message, int flags);

  static native long recvmsg(int fd, Pointer message, int flags);

  static native int geteuid();

  static native int getegid();

  static native int kill(int pid, int signal);

  static native int waitpid(int pid, int[] status, int options);

  static native int posix_spawn_file_actions_init(Pointer actions);

  static native int posix_spawn_file_actions_adddup2(Pointer actions, int from, int to);

  static native int posix_spawn_file_actions_destroy(Pointer actions);

  static native int posix_spawn(
      int[] pid, byte[] path, Pointer actions, long attributes, Pointer argv, Pointer environment);
}
