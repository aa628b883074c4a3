"""./dev run: with a display, without one, and where sampling is forbidden."""

import os
import signal
import subprocess
import time

from support.tool import BUILD, ROOT, rows, run
from support.workbench import PARANOID, SESSION, needs_sampling, run_session

REFUSE_SAMPLING = BUILD / "workbench-tests" / "refuse-sampling"
BUNDLED = ROOT / "demo" / "bundled.plc"


def wait_for_window(title, process, key=None):
    deadline = time.monotonic() + 240
    while run("xdotool", "search", "--onlyvisible", "--name", title, status=None).returncode:
        assert process.poll() is None and time.monotonic() < deadline, f"no window {title}"
        if key:
            run("xdotool", "key", key)
        time.sleep(0.5)


def go_to_the_source(workspace, report, *wrapper):
    """Runs ./dev run, opens the hottest function's source, and closes the workbench."""
    words = [*wrapper, ROOT / "dev", "run"]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            wait_for_window(f"{report}.plr - Pathline", process)
            wait_for_window("demo/src/denoise.c - Pathline", process, key="F3")
            run("xdotool", "key", "alt+F4")
            assert process.wait(60) == 0
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    log = workspace / ".metadata" / ".log"
    assert not log.exists(), log.read_text()


@needs_sampling
def test_a_display_gets_the_workbench(workspace, display):
    go_to_the_source(workspace, "pathline-demo-1")


def test_forbidden_sampling_opens_the_bundled_capture(workspace, display):
    go_to_the_source(workspace, "bundled-demo-1", REFUSE_SAMPLING)


def test_an_open_report_is_restored_with_its_heat(workspace, display):
    go_to_the_source(workspace, "bundled-demo-1", REFUSE_SAMPLING)
    run_session(workspace, "RestartTest")


@needs_sampling
def test_no_display_prints_the_report_and_says_why(workspace):
    done = run(ROOT / "dev", "run")
    assert "median" in done.stdout
    assert "There is no display" in done.stderr
    assert (
        rows(workspace / "captures" / "pathline-demo-1.plr", "functions")[0]["function"] == "median"
    )


def test_forbidden_sampling_says_why_and_changes_nothing(workspace):
    before = PARANOID.read_text()
    done = run(REFUSE_SAMPLING, ROOT / "dev", "run")
    assert "remedy" in done.stderr
    assert "comes with Pathline" in done.stderr
    assert "median" in done.stdout
    assert PARANOID.read_text() == before


def test_a_display_that_does_not_answer_gets_the_printed_report(workspace, monkeypatch):
    monkeypatch.setenv("DISPLAY", "not a display")
    done = run(REFUSE_SAMPLING, ROOT / "dev", "run")
    assert "median" in done.stdout
    assert "did not run on this display" in done.stderr


def test_the_start_button_explains_refused_sampling(display, tmp_path):
    done = run(REFUSE_SAMPLING, SESSION, tmp_path / "junit.xml", "RefusedTest")
    assert "passed RefusedTest#refusedSampling" in done.stdout


def test_the_bundled_capture_fits_the_sources_and_names_no_machine(tmp_path):
    hottest = rows(BUNDLED, "lines", cwd=tmp_path)[0]
    source = (ROOT / hottest["file"]).read_text().splitlines()
    assert "while (place > 0" in source[hottest["line"] - 1], "run demo/record.sh"
    assert rows(BUNDLED, "info")[0]["host"] == "demo"
    assert all(
        image["samples"] == 0 for image in rows(BUNDLED, "images") if "kernel" in image["image"]
    )
