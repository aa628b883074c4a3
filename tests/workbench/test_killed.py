"""Eclipse is killed while it records from this machine, from an agent and over SSH."""

import contextlib
import os
import re
import secrets
import sys
from pathlib import Path

from support.capture import listening, running, wait_until
from support.tool import ROOT, rows
from support.workbench import needs_sampling, run_session


def marked_processes(mark):
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark.encode() in (process / "environ").read_bytes():
                found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
    return found


@needs_sampling
def test_captures_outlive_eclipse_and_no_process_does(workspace, display, tmp_path, monkeypatch):
    mark = secrets.token_hex(8)
    monkeypatch.setenv("KILLED_TEST", mark)
    ssh_server = running(sys.executable, "-m", "support.cdt_board", tmp_path, cwd=ROOT / "tests")
    with listening("--allow-command") as (address, environment), ssh_server as board:
        port = board.stdout.readline().split()[0]
        servers = marked_processes(mark).keys()
        assert len(servers) == 2
        said = run_session(
            workspace,
            "KilledTest",
            status=1,
            AGENT=address,
            BOARD=f"ssh://me@127.0.0.1:{port}",
            BOARD_FOLDER=str(tmp_path),
            PATHLINE_TOKEN=environment["PATHLINE_TOKEN"],
        )
        seen = re.findall(r"^seen (\S+) (\d+)$", said, re.MULTILINE)
        assert len(seen) == 3, said
        wait_until(lambda: marked_processes(mark).keys() == servers)

    for name, samples in seen:
        assert rows(workspace / "captures" / name, "summary")[0]["samples"] >= int(samples)
    assert not [name for name in os.listdir(workspace / "captures") if name.startswith(".")]
    run_session(workspace, "AfterKillTest", WORKBENCH_TOLERATES="org.eclipse.core.resources")
