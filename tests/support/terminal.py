"""Runs the command on a terminal."""

import fcntl
import os
import pty
import struct
import subprocess
import termios

import pytest

from support.tool import PATHLINE


def on_terminal(*words, columns, status=0):
    controller, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "1"}
    output = b""
    with subprocess.Popen([PATHLINE, *words], stdout=terminal, env=environment) as process:
        os.close(terminal)
        with pytest.raises(OSError, match="Input/output error"):
            while True:
                output += os.read(controller, 65536)
    os.close(controller)
    assert process.returncode == status
    return output.decode().splitlines()
