"""gdbserver on loopback alone. By itself it listens on every interface, whatever address it gets.

python3 loopback_gdbserver.py :PORT PROGRAM [ARGUMENT]...
"""

import os
import socket
import sys

if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", int(sys.argv[1].lstrip(":")))) as listener:
        print("Listening on port", listener.getsockname()[1], flush=True)
        connection = listener.accept()[0]
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    os.dup2(connection.fileno(), sys.stdin.fileno())
    os.dup2(connection.fileno(), sys.stdout.fileno())
    os.execvp("gdbserver", ["gdbserver", "-", *sys.argv[2:]])
