"""The AArch64 agent on a real Arm kernel and timer. QEMU has no SPE, so the device is made up."""

from support.capture import write_tree
from support.guest import Guest, cross_compile
from support.spe import MADE_UP_PMU, TYPE, doubts, dumped, made_up_tree
from support.tool import pathline

SLACK_NS = 100 * 10**6  # QEMU may be held up between reading the timer and the clock


def test_timestamps_of_the_arm_timer_become_the_captures_times(tmp_path):
    with Guest("arm64", tmp_path / "guest") as guest:
        record = "/work/pathline-agent record -o /tmp/run.plc --rate none --no-kernel -e spe"
        assert "designs that lack it" in guest.run(f"{record} -- true", status=1)
        cross_compile("arm64", guest.share / "device", "-static", *MADE_UP_PMU)
        write_tree(guest.share / "root", made_up_tree(0))
        said = guest.run(
            f"PATHLINE_SYSTEM_ROOT=/share/root ./device {TYPE} 0 {record} -- ./device\n"
            "mv /tmp/run.plc ."
        )
    made = {name: int(value) for name, value in (w.split("=") for w in said.split() if "=" in w)}
    report = tmp_path / "run.plr"
    pathline("analyze", guest.share / "run.plc", "-o", report)
    times = [row[0] for row in dumped(report)]
    assert len(times) == made["records"]
    assert made["first"] - SLACK_NS < times[0] < times[-1] < made["last"] + SLACK_NS
    assert times[-1] - times[0] > 0.35e9  # at least two whole intervals between the agent's stops
    assert "spe-untimed" not in doubts(report)
