package dev.plinth.supervisor.sandbox.broker;

import dev.plinth.bridge.linux.Capabilities;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Threads that act with a command's rights: no capability, even under root, and its umask. */
public final class BrokerThreads {
  private static final int CLONE_FS = 0x200;
  private static final int SHARED = -1;
  private static final int UNKNOWN = -2;

  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(Background.daemons("plinth-broker"));

  /** This thread's umask, or {@link #SHARED} where it cannot have one of its own, as in Docker. */
  private static final ThreadLocal<int[]> UMASK =
      ThreadLocal.withInitial(
          () -> new int[] {Kernel.attempt(Syscall.UNSHARE, CLONE_FS) == 0 ? UNKNOWN : SHARED});

  /** A system call that makes a file. */
  public interface Creation<T> {
    T run() throws IOException;
  }

  private BrokerThreads() {}

  /** Runs the task, or {@code otherwise} if the thread cannot give up its capabilities. */
  public static void run(Runnable task, Consumer<ErrnoException> otherwise) {
    POOL.execute(
        () -> {
          try {
            Capabilities.stopUsing();
          } catch (ErrnoException e) {
            otherwise.accept(e);
            return;
          }
          task.run();
        });
  }

  /** The kernel applies the umask, so that a directory's default ACL can override it as usual. */
  static <T> T withUmask(int umask, Creation<T> creation) throws IOException {
    int[] current = UMASK.get();
    if (current[0] == SHARED) {
      return withSharedUmask(umask, creation);
    }
    if (current[0] != umask) {
      Kernel.call(Syscall.UMASK, umask);
      current[0] = umask;
    }
    return creation.run();
  }

  private static synchronized <T> T withSharedUmask(int umask, Creation<T> creation)
      throws IOException {
    long previous = Kernel.call(Syscall.UMASK, umask);
    try {
      return creation.run();
    } finally {
      Kernel.call(Syscall.UMASK, previous);
    }
  }
}
