package dev.plinth.supervisor.sandbox.linux.setup;

import static dev.plinth.bridge.linux.Fcntl.AT_FDCWD;
import static dev.plinth.bridge.linux.Fcntl.AT_RECURSIVE;

import dev.plinth.bridge.linux.Fcntl;
import dev.plinth.bridge.linux.Kernel;
import dev.plinth.bridge.linux.Stat;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.profiles.OsText;
import java.nio.ByteBuffer;

/** Writes mount steps into a keeper's script. */
public record Mounts(SyscallBatch script) {
  static final int MS_NOSUID_NODEV = 0x6;
  static final int MS_NOSUID_NOEXEC = 0xA;

  private static final int MS_BIND = 0x1000;
  private static final int MS_MOVE = 0x2000;
  private static final int MS_REC = 0x4000;
  private static final int MS_SLAVE = 0x80000;
  private static final int MS_SHARED = 0x100000;
  private static final int MNT_DETACH = 2;
  private static final int OPEN_TREE_CLONE = 1;
  private static final int CLONE_ENTRY =
      OPEN_TREE_CLONE | AT_RECURSIVE | Fcntl.AT_SYMLINK_NOFOLLOW | Fcntl.O_CLOEXEC;
  private static final int MOVE_MOUNT_F_EMPTY_PATH = 0x4;
  private static final int MOUNT_ATTR_RDONLY = 0x1;

  // struct mount_attr and two of its fields.
  private static final int ATTRIBUTES_BYTES = 32;
  private static final int SET = 0;
  private static final int CLEAR = 8;

  /** The host's later mounts still show up inside, and none of these show up on the host. */
  void stopPropagating() {
    script.add("mount in a user namespace", Syscall.MOUNT, 0, bytes("/"), 0, MS_REC | MS_SLAVE, 0);
  }

  void fresh(String type, String target, int flags, String options) {
    script.add(
        "mount a private " + target,
        Syscall.MOUNT,
        bytes(type),
        bytes(target),
        bytes(type),
        flags,
        bytes(options));
  }

  void bind(String source, String target) {
    script.add(
        "mount over " + target,
        Syscall.MOUNT,
        bytes(source),
        bytes(target),
        0,
        MS_BIND | MS_REC,
        0);
  }

  /** What is mounted below it later shows up in its copies too. */
  void share(String path) {
    script.add("share " + path, Syscall.MOUNT, 0, bytes(path), 0, MS_SHARED, 0);
  }

  /** Moves a copy of a shared mount. It still gets the original's mounts, and passes none back. */
  void moveAsFollower(String source, String target) {
    script.add("follow " + source, Syscall.MOUNT, 0, bytes(source), 0, MS_REC | MS_SLAVE, 0);
    script.add("mount over " + target, Syscall.MOUNT, bytes(source), bytes(target), 0, MS_MOVE, 0);
  }

  /** For a source that may be gone by now, or have become a link, which is not followed. */
  void bindIfPresent(String source, String target, boolean readOnly) {
    SyscallBatch.Result tree =
        script.tryTo(Syscall.OPEN_TREE, AT_FDCWD, bytes(source), CLONE_ENTRY);
    if (readOnly) {
      script.tryTo(
          Syscall.MOUNT_SETATTR,
          tree,
          bytes(""),
          AT_RECURSIVE | Fcntl.AT_EMPTY_PATH,
          readOnly(SET),
          ATTRIBUTES_BYTES);
    }
    script.tryTo(
        Syscall.MOVE_MOUNT, tree, bytes(""), AT_FDCWD, bytes(target), MOVE_MOUNT_F_EMPTY_PATH);
    script.tryTo(Syscall.CLOSE, tree);
  }

  void unmountIfPresent(String path) {
    script.tryTo(Syscall.UMOUNT2, bytes(path), MNT_DETACH);
  }

  /** A copy of a tree as it is now, which outlasts covering the original. */
  public SyscallBatch.Result detach(String path) {
    return script.add("reach " + path, Syscall.OPEN_TREE, AT_FDCWD, bytes(path), CLONE_ENTRY);
  }

  public SyscallBatch.Result detachReadOnly(String path) {
    SyscallBatch.Result tree = detach(path);
    script.add(
        "make " + path + " read-only",
        Syscall.MOUNT_SETATTR,
        tree,
        bytes(""),
        AT_RECURSIVE | Fcntl.AT_EMPTY_PATH,
        readOnly(SET),
        ATTRIBUTES_BYTES);
    return tree;
  }

  public void attach(SyscallBatch.Result tree, String target) {
    script.add(
        "mount " + target,
        Syscall.MOVE_MOUNT,
        tree,
        bytes(""),
        AT_FDCWD,
        bytes(target),
        MOVE_MOUNT_F_EMPTY_PATH);
    script.tryTo(Syscall.CLOSE, tree);
  }

  public void makeReadOnly(String path) {
    script.add(
        "make " + path + " read-only",
        Syscall.MOUNT_SETATTR,
        AT_FDCWD,
        bytes(path),
        AT_RECURSIVE,
        readOnly(SET),
        ATTRIBUTES_BYTES);
  }

  /** This one mount, and none below it. */
  public void makeWritable(String path) {
    script.add(
        "make " + path + " writable",
        Syscall.MOUNT_SETATTR,
        AT_FDCWD,
        bytes(path),
        0,
        readOnly(CLEAR),
        ATTRIBUTES_BYTES);
  }

  // What these make may exist already. If it is missing after all, mounting on it fails.

  void directory(String path, int mode) {
    script.tryTo(Syscall.MKDIRAT, AT_FDCWD, bytes(path), mode);
  }

  void file(String path, int mode) {
    script.tryTo(Syscall.MKNODAT, AT_FDCWD, bytes(path), Stat.S_IFREG | mode, 0);
  }

  void fileWith(String path, int mode, byte[] content) {
    int flags = Fcntl.O_WRONLY | Fcntl.O_CREAT | Fcntl.O_EXCL | Fcntl.O_CLOEXEC;
    SyscallBatch.Result file =
        script.add("make " + path, Syscall.OPENAT, AT_FDCWD, bytes(path), flags, mode);
    script.add("write " + path, Syscall.WRITE, file, content, content.length);
    script.tryTo(Syscall.CLOSE, file);
  }

  void link(String path, String target) {
    script.tryTo(Syscall.SYMLINKAT, bytes(target), AT_FDCWD, bytes(path));
  }

  private static ByteBuffer readOnly(int field) {
    return Kernel.struct(ATTRIBUTES_BYTES).putLong(field, MOUNT_ATTR_RDONLY);
  }

  private static byte[] bytes(String text) {
    return OsText.encode(text);
  }
}
