"""Someone's work, and seeded changes to it: ACTION SEED STEPS, in an empty folder.

grow    makes a repository with committed, edited, untracked and large files
change  changes it at random, names each step, and goes on when one is refused
all     lists every name with its mode and content
work    lists only the files that git cannot restore
"""

import gzip
import hashlib
import os
import random
import shutil
import subprocess
import sys

ACTION, STEPS = sys.argv[1], int(sys.argv[3])
SIZES = [0, 8, 8, 8, 3_000, 70_000, 300_000, 1_500_000]
# Sparse, and past what undo keeps of one file. Only its start is ever read or written.
HUGE = 5 << 30
MAX_READ = 4 << 20
rng = random.Random(int(sys.argv[2]))


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def walk():
    for top, folders, files in os.walk("."):
        folders[:] = sorted(set(folders) - {".git"})
        yield from (os.path.normpath(os.path.join(top, name)) for name in folders + sorted(files))


def is_file(path):
    return os.path.isfile(path) and not os.path.islink(path)


def some_file():
    return rng.choice([path for path in walk() if is_file(path) and not path.startswith("many/")])


def some_folder():
    return rng.choice([path for path in walk() if os.path.isdir(path)])


def new_name():
    return os.path.join(some_folder(), "n%d" % rng.randrange(1000))


def read(path):
    with open(path, "rb") as file:
        return file.read(MAX_READ)


def write(path, how="wb", size=None):
    with open(path, how) as file:
        file.write(rng.randbytes(rng.choice(SIZES) if size is None else size))


def grow():
    for folder in ["src", "src/deep", "data", "dist", "many"]:
        os.mkdir(folder)
    for number in range(16):
        write(os.path.join(rng.choice(["src", "src/deep", "dist"]), "t%d" % number))
    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-qm", "first")
    for _ in range(8):
        write(some_file(), "ab", 8)
    for number in range(12):
        write(os.path.join(rng.choice([".", "src", "data"]), "u%d" % number))
    for number in range(150):
        write("many/%d" % number, size=8)
    write("data/huge", size=8)
    os.truncate("data/huge", HUGE)
    os.symlink("nowhere", "src/link")


def keep_size_and_time(path):
    before = os.stat(path)
    write(path, "r+b", min(8, before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path):
    write(path + ".new")
    os.rename(path + ".new", path)


def save_as_an_editor_does(path):
    os.rename(path, path + "~")
    write(path)
    os.unlink(path + "~")


def pack(path):
    with open(path + ".gz", "wb") as file:
        file.write(gzip.compress(read(path), 1))
    os.unlink(path)


def write_through_a_link(path):
    alias = new_name()
    os.link(path, alias)
    write(alias, "r+b", 8)


def rename_many(_):
    for name in os.listdir("many"):
        os.rename("many/" + name, "many/r" + name)


CHANGES = {
    "overwrite": write,
    "append": lambda path: write(path, "ab"),
    "patch": lambda path: write(path, "r+b", 8),
    "truncate": lambda path: os.truncate(path, 1),
    "same size and time": keep_size_and_time,
    "replace": replace,
    "save": save_as_an_editor_does,
    "pack": pack,
    "link": write_through_a_link,
    "delete": os.unlink,
    "chmod": lambda path: os.chmod(path, rng.choice([0o600, 0o755])),
    "move": lambda path: os.rename(path, new_name()),
    "move over": lambda path: os.rename(path, some_file()),
    "make": lambda _: write(new_name()),
    "make a folder": lambda _: os.mkdir(new_name()),
    "move a folder": lambda _: os.rename(some_folder(), new_name()),
    "delete a folder": lambda _: shutil.rmtree(some_folder(), ignore_errors=True),
}


def change():
    for step in range(STEPS):
        name, act = ("rename many", rename_many) if step == 3 else rng.choice(list(CHANGES.items()))
        path = some_file()
        print(name, path, flush=True)
        try:
            act(path)
        except OSError:
            pass


def describe(path):
    stat = os.lstat(path)
    if is_file(path):
        content = "%d %s" % (stat.st_size, hashlib.sha256(read(path)).hexdigest()[:16])
    else:
        content = os.readlink(path) if os.path.islink(path) else ""
    return "%s %o %s" % (path, stat.st_mode, content)


if ACTION == "grow":
    grow()
elif ACTION == "change":
    change()
else:
    work = set(git("ls-files", "--modified", "--others").splitlines())
    print("\n".join(describe(path) for path in walk() if ACTION == "all" or path in work))
