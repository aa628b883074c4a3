"""An SSH server on a free port of loopback, which runs commands as the user who started it.

    python3 ssh_server.py FOLDER

It writes a key with a passphrase to FOLDER/key, and prints its port, its host key's fingerprint,
the password and the passphrase. Each password that a client tries is added to FOLDER/attempts.
Programs in FOLDER/bin come first on the commands' PATH. It ends when its input does.
"""

import asyncio
import os
import secrets
import sys
import warnings
from pathlib import Path

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about old ciphers, which it imports
    import asyncssh

PASSWORD = secrets.token_hex(8)
PASSPHRASE = secrets.token_hex(8)


class Server(asyncssh.SSHServer):
    def __init__(self, attempts):
        self.attempts = attempts

    def password_auth_supported(self):
        return True

    def validate_password(self, _user, password):
        with self.attempts.open("a") as attempts:
            attempts.write(f"{'right' if password == PASSWORD else 'wrong'}\n")
        return password == PASSWORD


async def pump(source, sink):
    while data := await source.read(1 << 16):
        sink.write(data)
        await sink.drain()


async def run_command(session):
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_shell(
        session.command, stdin=pipe, stdout=pipe, stderr=pipe
    )
    feeding = asyncio.create_task(pump(session.stdin, child.stdin))
    feeding.add_done_callback(lambda _: child.stdin.close())
    await asyncio.gather(
        pump(child.stdout, session.stdout),
        pump(child.stderr, session.stderr),
        return_exceptions=True,
    )
    feeding.cancel()
    session.exit(await child.wait())


async def listen(folder, host_key, passphrase, **options):
    """Writes the user's key to FOLDER/key, starts the server, and returns its port."""
    user_key = asyncssh.generate_private_key("ssh-ed25519")
    (folder / "key").touch(0o600)
    user_key.write_private_key(
        folder / "key", passphrase=passphrase, rounds=1, ignore_few_rounds=True
    )
    (folder / "attempts").touch()
    server = await asyncssh.listen(
        "127.0.0.1",
        0,
        config=None,
        server_factory=lambda: Server(folder / "attempts"),
        server_host_keys=[host_key],
        authorized_client_keys=asyncssh.import_authorized_keys(
            user_key.export_public_key().decode()
        ),
        kbdint_auth=False,
        encoding=None,
        **options,
    )
    return server.sockets[0].getsockname()[1]


async def serve(folder):
    os.environ["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
    host_key = asyncssh.generate_private_key("ssh-ed25519")
    port = await listen(folder, host_key, PASSPHRASE, process_factory=run_command)
    print(port, host_key.get_fingerprint(), PASSWORD, PASSPHRASE, flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
