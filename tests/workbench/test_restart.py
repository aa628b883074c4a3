"""What is open when the workbench closes comes back."""

from support.tool import ROOT, run


def test_an_open_report_is_restored_with_its_heat(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ARGUMENTS", f"-data {tmp_path / 'workspace'}")
    session = ROOT / "tests" / "workbench" / "session.sh"
    for step in ("leaveAReportBehindItsSource", "theHeatAndTheReportAreBack"):
        words = [session, tmp_path / "junit.xml", f"RestartTest#{step}"]
        done = run("xvfb-run", "--auto-servernum", "-s", "-screen 0 1280x800x24 -noreset", *words)
        assert f"passed RestartTest#{step}" in done.stdout
    assert not (tmp_path / "workspace" / ".metadata" / ".log").exists()
