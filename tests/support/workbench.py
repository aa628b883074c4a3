"""Runs JUnit tests in a workbench of their own, on the current display."""

import os
from pathlib import Path

import pytest

from support.tool import ROOT, run

SESSION = ROOT / "tests" / "workbench" / "session.sh"
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")
needs_sampling = pytest.mark.skipif(
    os.geteuid() != 0 and int(PARANOID.read_text()) > 2, reason="this user may not sample"
)


def run_session(workspace, *tests, status=0, **variables):
    """Returns what the tests print. The variables are those of session.sh."""
    environment = {**os.environ, "WORKBENCH_WORKSPACE": str(workspace), **variables}
    done = run(SESSION, workspace.parent / "junit.xml", *tests, env=environment, status=None)
    assert done.returncode == status, done.stdout + done.stderr
    assert status != 0 or all(f"passed {test}#" in done.stdout for test in tests), done.stdout
    return done.stdout
