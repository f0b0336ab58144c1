"""Makes a seeded random sequence of raw file calls in the working directory.

    file_calls.py replay SEED COUNT   prints each call's result, then the tree
    file_calls.py race SEED COUNT NAME...
                                      several threads at once, also on the given names, while
                                      others swap path buffers and descriptors under them
"""

import ctypes
import errno
import os
import platform
import random
import stat
import struct
import sys
import threading

X86_64 = dict(
    open=2, ioctl=16, truncate=76, rename=82, mkdir=83, rmdir=84, creat=85, link=86, unlink=87,
    symlink=88, chmod=90, fchmod=91, chown=92, fchown=93, lchown=94, capset=126, utime=132,
    mknod=133, setxattr=188, lsetxattr=189, fsetxattr=190, removexattr=197, lremovexattr=198,
    fremovexattr=199, utimes=235, openat=257, mkdirat=258, mknodat=259, fchownat=260,
    futimesat=261, unlinkat=263, renameat=264, linkat=265, symlinkat=266, fchmodat=268,
    utimensat=280, renameat2=316, openat2=437, fchmodat2=452, socket=41, bind=49)
AARCH64 = dict(
    setxattr=5, lsetxattr=6, fsetxattr=7, removexattr=14, lremovexattr=15, fremovexattr=16,
    ioctl=29, mknodat=33, mkdirat=34, unlinkat=35, symlinkat=36, linkat=37, renameat=38,
    truncate=45, fchmod=52, fchmodat=53, fchownat=54, fchown=55, openat=56, utimensat=88,
    capset=91, renameat2=276, openat2=437, fchmodat2=452, socket=198, bind=200)
NUMBERS = X86_64 if platform.machine() == "x86_64" else AARCH64

SIGNATURES = dict(
    open="path flags mode", creat="path mode", openat="dir path flags mode",
    openat2="dir path how size", mkdir="path mode", mkdirat="dir path mode",
    mknod="path node zero", mknodat="dir path node zero", unlink="path", rmdir="path",
    unlinkat="dir path removal", symlink="target path", symlinkat="target dir path",
    link="path path", linkat="dir path dir path linking", rename="path path",
    renameat="dir path dir path", renameat2="dir path dir path renaming",
    truncate="path length", chmod="path mode", fchmod="fd mode", fchmodat="dir path mode",
    fchmodat2="dir path mode at", chown="path user group", lchown="path user group",
    fchown="fd user group", fchownat="dir path user group at", utime="path seconds",
    utimes="path times", futimesat="dir path times", utimensat="dir path_or_null times at",
    setxattr="path attribute value three setting", lsetxattr="path attribute value three setting",
    fsetxattr="fd attribute value three setting", removexattr="path attribute",
    lremovexattr="path attribute", fremovexattr="fd attribute", ioctl="fd set_flags inode_flags",
    bind="socket address address_size")
OPENS = {"open", "creat", "openat", "openat2"}
FIRST_SLOT, SLOTS, AT_FDCWD = 100, 6, -100
OLD = 1_000_000

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long


def syscall(name, *arguments):
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = libc.syscall(ctypes.c_long(NUMBERS[name]), *words)
    return result if result >= 0 else -ctypes.get_errno()


class Calls:
    """Each method makes one kind of argument. No path leads above the working directory."""

    def __init__(self, seed, names, wrap=lambda path: path):
        self.pick = random.Random(seed).choice
        self.names, self.wrap = names, wrap
        self.top = os.getcwdb()
        self.calls = [name for name in SIGNATURES if name in NUMBERS] + ["openat", "mkdirat"] * 4
        self.last_socket = None

    def relative(self):
        parts = [self.pick(self.names) for _ in range(self.pick([1, 1, 1, 1, 1, 2, 2, 3]))]
        return b"/".join(parts) + self.pick([b""] * 16 + [b"/", b"/."])

    def target(self):
        return self.pick([self.relative(), self.relative(), self.top + b"/" + self.relative()])

    def path(self):
        slot = b"/proc/self/fd/%d" % self.fd()
        odd = [b"", b"n" * 256, b"./" + self.relative(), b"/proc/self/cwd/" + self.relative()]
        through = self.pick([slot + b"/" + self.relative(), slot + b"/.", self.pick(odd)])
        return self.wrap(self.pick([self.relative()] * 6 + [self.target(), through]))

    def path_or_null(self): return self.pick([self.path(), self.path(), 0])
    def fd(self): return FIRST_SLOT + self.pick(range(SLOTS + 1))
    def dir(self): return self.pick([AT_FDCWD] * 4 + [self.fd()])
    def mode(self): return self.pick([0o777, 0o777, 0o755, 0o700, 0o1777, 0o666, 0o500, 0o2775])
    def node(self): return self.pick([stat.S_IFIFO, stat.S_IFREG, 0, stat.S_IFDIR]) | 0o666
    def zero(self): return 0
    def three(self): return 3
    def size(self): return self.pick([24] * 12 + [8])
    def length(self): return self.pick([0, 1, 9, -1])
    def removal(self): return self.pick([0, 0, 0x200, 0x200, 1])
    def linking(self): return self.pick([0, 0, 0x400, 0x400, 1])
    def renaming(self): return self.pick([0, 1, 2, 2, 3])
    def at(self): return self.pick([0, 0, 0x100, 0x1000, 0x1100, 1])
    def user(self): return self.pick([-1, -1, os.getuid(), os.getuid() + 1])
    def group(self): return self.pick([-1, os.getgid()])
    def seconds(self): return struct.pack("qq", 5, self.pick(range(OLD)))
    def attribute(self): return self.pick([b"user.a", b"user.a", b"user.b", b"trusted.a", b""])
    def value(self): return self.pick([b"one", b"two"])
    def setting(self): return self.pick([0, 0, 1, 2, 4])
    def set_flags(self): return 0x40086602
    def address(self): return b"\1\0" + self.relative().ljust(30, b"\0")
    def address_size(self): return 32
    # Extents, which ext4 will not give up, with or without "no dump".
    def inode_flags(self): return struct.pack("i", self.pick([0x80000, 0x80040]))

    def times(self):
        return self.pick([0, struct.pack("qqqq", 1, 2, self.pick(range(OLD)), 3)])

    def flags(self):
        access = self.pick([os.O_RDONLY, os.O_WRONLY, os.O_RDWR])
        usual = [0, os.O_CREAT, os.O_CREAT, os.O_CREAT | os.O_EXCL, os.O_TRUNC, os.O_DIRECTORY]
        odd = [0] * 5 + [os.O_NOFOLLOW, os.O_APPEND, os.O_TRUNC, os.O_PATH, os.O_TMPFILE]
        return access | self.pick(usual) | self.pick(odd) | os.O_NONBLOCK

    def how(self):
        flags = self.flags()
        mode = self.mode() if flags & os.O_CREAT else 0
        return struct.pack("QQQ", flags, mode, self.pick([0, 0, 0, 0x2, 0x4, 0x8, 0x10]))

    def socket(self):
        self.last_socket = syscall("socket", 1, 1, 0)
        return self.last_socket

    def step(self):
        name = self.pick(self.calls)
        arguments = [getattr(self, kind)() for kind in SIGNATURES[name].split()]
        # creat has no O_NONBLOCK, and would wait for ever at a FIFO.
        if name == "creat":
            arguments[0] = b"made-by-creat"
        result = syscall(name, *arguments)
        slot = FIRST_SLOT + self.pick(range(SLOTS))
        if name in OPENS and result >= 0:
            if stat.S_ISREG(os.fstat(result).st_mode):
                libc.write(result, b"text", 4)
            os.dup2(result, slot)
            os.close(result)
        if name == "bind":
            os.close(self.last_socket)
            arguments[0] = "socket"
        shown = repr(arguments).replace(os.fsdecode(self.top), "TOP")
        return f"{name} {shown} {'ok' if result >= 0 else errno.errorcode[-result]}"


def print_tree(top, path):
    info = os.lstat(path)
    facts = [path, oct(info.st_mode), info.st_nlink, info.st_mtime < OLD and info.st_mtime_ns]
    if stat.S_ISLNK(info.st_mode):
        facts.append(os.readlink(path).replace(top, b"TOP"))
    elif stat.S_ISREG(info.st_mode) or stat.S_ISDIR(info.st_mode):
        facts.append({name: os.getxattr(path, name) for name in sorted(os.listxattr(path))})
    if stat.S_ISREG(info.st_mode):
        with open(path, "rb") as file:
            facts.append(file.read())
    print(facts)
    if stat.S_ISDIR(info.st_mode):
        os.chmod(path, 0o700)
        for name in sorted(os.listdir(path)):
            print_tree(top, path + b"/" + name)


def replay(seed, count):
    os.umask(0o027)
    for round_ in range(count // 200):
        os.mkdir(f"round-{round_}")
        os.chdir(f"round-{round_}")
        calls = Calls(f"{seed}-{round_}", [b"a", b"b", b"c", b"caf\xe9"])
        for _ in range(200):
            print(calls.step())
        os.chmod(calls.top, 0o700)
        print_tree(calls.top, b".")
        os.closerange(FIRST_SLOT, FIRST_SLOT + SLOTS)
        os.chdir("..")


def race(seed, count, targets):
    names = [b"a", b"b", b"c"] * 4 + [b"..", b"config", b"hooks"] + targets
    buffers = [ctypes.create_string_buffer(8192) for _ in range(4)]
    done = threading.Event()
    succeeded = []

    def work(number):
        spare = random.Random(number)

        def shared(path):
            buffer = spare.choice(buffers)
            buffer.value = path
            return spare.choice([path, buffer])

        calls = Calls(f"{seed}-{number}", names, shared)
        for _ in range(count):
            succeeded.append(calls.step().endswith("ok"))
            libc.chmod(calls.top, 0o755)

    def swap():
        pick = random.Random(seed).choice
        while not done.is_set():
            ctypes.memmove(pick(buffers), (name := pick(names) + b"\0"), len(name))
            opened = libc.open(pick(names), os.O_RDONLY | os.O_NONBLOCK)
            libc.dup2(opened, FIRST_SLOT + pick(range(SLOTS)))
            libc.close(opened)

    swapper = threading.Thread(target=swap)
    workers = [threading.Thread(target=work, args=[number]) for number in range(3)]
    for thread in [swapper, *workers]:
        thread.start()
    for thread in workers:
        thread.join()
    done.set()
    print(len(succeeded), sum(succeeded))


if __name__ == "__main__":
    # A contained root has no capabilities, so a bare one gives up its own to compare.
    assert syscall("capset", struct.pack("Ii", 0x20080522, 0), bytes(24)) == 0
    if sys.argv[1] == "replay":
        replay(sys.argv[2], int(sys.argv[3]))
    else:
        race(sys.argv[2], int(sys.argv[3]), [os.fsencode(name) for name in sys.argv[4:]])
