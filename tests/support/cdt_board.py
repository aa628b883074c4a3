"""ssh_server.py with what CDT's own client needs too: a shell, SFTP and an older kind of host key.

    python3 -m support.cdt_board FOLDER

It writes a key to FOLDER/key and its own to FOLDER/known_hosts, and prints its port and the
password. It ends when its input does.
"""

import asyncio
import sys
from pathlib import Path
from types import SimpleNamespace

from support.ssh_server import PASSWORD, asyncssh, listen, run_command

# Without a terminal, nothing else ends a line at the client's carriage return.
SHELL = r"""exec bash -c 'exec sh < <(stdbuf -o0 tr "\r" "\n" 2>/dev/null) 2>&1'"""


async def run_command_or_shell(session):
    command = session.command or SHELL
    parts = {name: getattr(session, name) for name in ("stdin", "stdout", "stderr", "exit")}
    await run_command(SimpleNamespace(command=command, **parts))


async def serve(folder):
    host_key = asyncssh.generate_private_key("ecdsa-sha2-nistp256")
    port = await listen(
        folder, host_key, None, process_factory=run_command_or_shell, sftp_factory=True
    )
    known = f"[127.0.0.1]:{port} {host_key.export_public_key().decode()}"
    (folder / "known_hosts").write_text(known)
    print(port, PASSWORD, flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
