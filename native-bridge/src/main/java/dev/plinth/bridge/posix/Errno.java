package dev.plinth.bridge.posix;

import com.sun.jna.Platform;

/** Error numbers, as the running system has them. */
public final class Errno {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int ESRCH = 3;
  public static final int EINTR = 4;
  public static final int EIO = 5;
  public static final int ENXIO = 6;
  public static final int E2BIG = 7;
  public static final int EBADF = 9;
  public static final int EACCES = 13;
  public static final int EFAULT = 14;
  public static final int EBUSY = 16;
  public static final int EEXIST = 17;
  public static final int EXDEV = 18;
  public static final int ENOTDIR = 20;
  public static final int EISDIR = 21;
  public static final int EINVAL = 22;
  public static final int ENOTTY = 25;
  public static final int EFBIG = 27;
  public static final int EPIPE = 32;
  public static final int ERANGE = 34;
  public static final int EAGAIN = pick(11, 35);
  public static final int ENAMETOOLONG = pick(36, 63);
  public static final int ENOSYS = pick(38, 78);
  public static final int ENOTEMPTY = pick(39, 66);
  public static final int ELOOP = pick(40, 62);
  public static final int EBADFD = pick(77, EBADF);
  public static final int ENOTSOCK = pick(88, 38);
  public static final int EMSGSIZE = pick(90, 40);
  public static final int EPROTONOSUPPORT = pick(93, 43);
  public static final int EOPNOTSUPP = pick(95, 102);
  public static final int EAFNOSUPPORT = pick(97, 47);
  public static final int EADDRINUSE = pick(98, 48);
  public static final int ENETUNREACH = pick(101, 51);
  public static final int ECONNRESET = pick(104, 54);
  public static final int EISCONN = pick(106, 56);
  public static final int ECONNREFUSED = pick(111, 61);
  public static final int EINPROGRESS = pick(115, 36);

  private Errno() {}

  public static String describe(int errno) {
    return Libc.strerror(errno);
  }

  static int pick(int linux, int darwin) {
    return Platform.isMac() ? darwin : linux;
  }
}
