"""Runs its arguments on a new pty and copies what they show to standard output.

Each line of standard input is `keys HEX` or `size ROWS COLUMNS`. Its end hangs the pty up.
"""

import contextlib
import os
import pty
import signal
import struct
import sys
import threading
from fcntl import ioctl
from termios import TIOCSWINSZ


def resize(fd, rows, columns):
    ioctl(fd, TIOCSWINSZ, struct.pack("HHHH", int(rows), int(columns), 0, 0))


def obey():
    for line in sys.stdin:
        verb, *values = line.split()
        if verb == "keys":
            os.write(master, bytes.fromhex(values[0]))
        else:
            resize(master, *values)
    os._exit(0)


child, master = pty.fork()
if child == 0:
    resize(0, 24, 80)
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
threading.Thread(target=obey, daemon=True).start()
with contextlib.suppress(OSError):  # Linux ends a pty's output with EIO.
    while shown := os.read(master, 65536):
        sys.stdout.buffer.write(shown)
        sys.stdout.buffer.flush()
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
os._exit(status if status >= 0 else 128 - status)
