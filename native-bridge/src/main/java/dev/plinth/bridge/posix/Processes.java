package dev.plinth.bridge.posix;

import static dev.plinth.bridge.posix.ErrnoException.retrying;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.Arrays;

/** Starting, signalling and reaping processes. */
public final class Processes {
  public static final int SIGKILL = 9;

  /** Larger than posix_spawn_file_actions_t on every supported system. */
  private static final int FILE_ACTIONS_BYTES = 256;

  private Processes() {}

  public static int userId() {
    return Libc.geteuid();
  }

  public static int groupId() {
    return Libc.getegid();
  }

  /**
   * Starts a program with no arguments, no environment and a socket as its standard input. The
   * program must close whatever else it inherits.
   */
  public static int spawn(byte[] program, Descriptor channel) throws ErrnoException {
    byte[] path = Arrays.copyOf(program, program.length + 1);
    try (Memory actions = new Memory(FILE_ACTIONS_BYTES);
        Memory argv = new Memory(2L * Long.BYTES + path.length)) {
      argv.setLong(0, Pointer.nativeValue(argv) + 2L * Long.BYTES);
      argv.setLong(Long.BYTES, 0);
      argv.write(2L * Long.BYTES, path, 0, path.length);
      int[] pid = new int[1];
      requireZero(Libc.posix_spawn_file_actions_init(actions));
      try {
        requireZero(Libc.posix_spawn_file_actions_adddup2(actions, channel.number(), 0));
        requireZero(Libc.posix_spawn(pid, path, actions, 0, argv, argv.share(Long.BYTES)));
      } finally {
        Libc.posix_spawn_file_actions_destroy(actions);
      }
      return pid[0];
    }
  }

  /** Waits for a child to end and returns its wait status. */
  public static int reap(int pid) throws ErrnoException {
    int[] status = new int[1];
    retrying("waitpid", () -> Libc.waitpid(pid, status, 0));
    return status[0];
  }

  /** Whether the signal could be sent. */
  public static boolean signal(int pid, int signal) {
    return Libc.kill(pid, signal) == 0;
  }

  private static void requireZero(int errno) throws ErrnoException {
    if (errno != 0) {
      throw new ErrnoException("posix_spawn", errno);
    }
  }
}
