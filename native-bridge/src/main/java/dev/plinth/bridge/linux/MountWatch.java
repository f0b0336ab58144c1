package dev.plinth.bridge.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;

/** Notices when anything is mounted or unmounted in this process's namespace. */
public final class MountWatch implements AutoCloseable {
  private static final int POLLPRI = 0x2;

  private final Descriptor table;

  public MountWatch() throws ErrnoException {
    byte[] path = "/proc/self/mountinfo".getBytes(ISO_8859_1);
    table = FileCalls.open(Fcntl.AT_FDCWD, path, Fcntl.O_RDONLY, 0);
  }

  /** Since the watch was made, or last asked. */
  public boolean sawChange() throws ErrnoException {
    return Descriptor.poll(POLLPRI, 0, table.number())[0] != 0;
  }

  @Override
  public void close() {
    table.close();
  }
}
