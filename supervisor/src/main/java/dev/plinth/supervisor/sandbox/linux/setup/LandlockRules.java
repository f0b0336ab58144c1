package dev.plinth.supervisor.sandbox.linux.setup;

import static dev.plinth.bridge.linux.Landlock.*;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.FileCalls;
import dev.plinth.bridge.linux.Landlock;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.base.FileTrees;
import dev.plinth.supervisor.sandbox.broker.ProtectedReads;

/** One command's own Landlock layer. */
public final class LandlockRules implements AutoCloseable {
  private static final long CHANGES =
      WRITE_FILE | MAKE_AND_REMOVE | REFER | IOCTL_DEV | RESOLVE_UNIX;
  private static final long READS = READ_FILE | READ_DIR;
  private static final long DEVICE = READ_FILE | WRITE_FILE | IOCTL_DEV;

  private final Landlock ruleset;
  private final Descriptor root;
  private final Subtrees readableTrees = new Subtrees();

  /** Paths are looked up below the session's root. */
  private LandlockRules(Descriptor root, Landlock ruleset) {
    this.ruleset = ruleset;
    this.root = root;
  }

  /**
   * Allows no change to any file, not even in temp, and writes only to the devices it is given.
   * Without {@code refusesTruncation}, the seccomp filter alone must stop every truncation.
   */
  public static LandlockRules forBroker(
      Descriptor root, int abi, boolean limitsReads, boolean refusesTruncation)
      throws ErrnoException {
    long handled = CHANGES | (limitsReads ? READS : 0) | (refusesTruncation ? TRUNCATE : 0);
    return new LandlockRules(root, Landlock.handling(handled, abi));
  }

  /** Closes the Unix sockets that the command did not make, and nothing else. */
  public static LandlockRules forSocketsOnly(Descriptor root, int abi) throws ErrnoException {
    // Any layer forbids moves between directories unless it allows them.
    LandlockRules layer = new LandlockRules(root, Landlock.handling(RESOLVE_UNIX | REFER, abi));
    layer.allow("/", REFER);
    return layer;
  }

  /** Closes every file to reading but those that it is given. */
  public static LandlockRules forReadsOnly(Descriptor root, int abi) throws ErrnoException {
    LandlockRules layer = new LandlockRules(root, Landlock.handling(READS | REFER, abi));
    if (abi >= Landlock.ABI_REFER) {
      layer.allow("/", REFER);
    }
    return layer;
  }

  public void allowSockets(String path) throws ErrnoException {
    allow(path, RESOLVE_UNIX);
  }

  public void allowDevice(String path) throws ErrnoException {
    allow(path, DEVICE | READ_DIR);
  }

  /** A granted path that is not a device gets no rule: the broker writes there. */
  public void allowIfDevice(String path) throws ErrnoException {
    Stat stat = path.startsWith("/dev/") ? Stat.at(Fcntl.AT_FDCWD, OsText.encode(path)) : null;
    if (stat != null && (stat.type() == Stat.S_IFCHR || stat.type() == Stat.S_IFBLK)) {
      allow(path, DEVICE);
    }
  }

  /** For /dev/stdin, which may lead where no other rule reaches. */
  public void allowReading(int descriptor) throws ErrnoException {
    try {
      ruleset.allow(descriptor, false, READ_FILE | IOCTL_DEV);
    } catch (ErrnoException e) {
      // Landlock takes no rule for a memfd, and needs none.
      if (e.errno() != Errno.EBADFD) {
        throw e;
      }
    }
  }

  public void allowReading(String tree) throws ErrnoException {
    if (allow(tree, READS)) {
      readableTrees.add(tree);
    }
  }

  /**
   * Landlock cannot take a right away further down. So each directory on the way to something
   * excluded is allowed entry by entry. Names stay listable throughout.
   */
  public void allowReadingAround(String tree, Subtrees excluded, ProtectedReads reads)
      throws ErrnoException {
    if (!excluded.covers(tree)) {
      allow(tree, READ_DIR);
      descend(tree, excluded, reads);
    }
  }

  public boolean isReadable(String path) {
    return readableTrees.covers(path);
  }

  public void enforce(SyscallBatch script) {
    ruleset.enforce(script);
  }

  @Override
  public void close() {
    ruleset.close();
  }

  private void descend(String path, Subtrees excluded, ProtectedReads reads) throws ErrnoException {
    if (reads.isHidden(path) || reads.isFiltered(path) || excluded.covers(path)) {
      return;
    }
    if (excluded.hasRootBelow(path) || reads.isOnTheWay(path)) {
      for (String entry : FileTrees.entriesOf(path)) {
        descend(entry, excluded, reads);
      }
    } else if (allow(path, READ_FILE)) {
      readableTrees.add(path);
    }
  }

  /** False if nothing is there, or a link, whose target has rules of its own or none. */
  private boolean allow(String path, long rights) throws ErrnoException {
    Descriptor pinned;
    try {
      pinned =
          FileCalls.pin(
              root.number(),
              OsText.encode(path),
              0,
              Fcntl.RESOLVE_IN_ROOT | Fcntl.RESOLVE_NO_SYMLINKS);
    } catch (ErrnoException unreachable) {
      return false;
    }
    try (pinned) {
      // Reading files applies to every type, which saves a look at each of a home's entries.
      boolean directory = rights != READ_FILE && Stat.of(pinned.number()).isDirectory();
      ruleset.allow(pinned.number(), directory, rights);
      return true;
    }
  }
}
