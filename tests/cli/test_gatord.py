"""Recording from a stand-in for gatord, on loopback."""

import json
import os
import signal
import socket
import struct
import sys
import threading

import pytest
from support import apc
from support.capture import (
    counters,
    finish,
    listening,
    record,
    running,
    self_counts,
    wait_until,
    warnings,
)
from support.gatord import (
    DATA,
    ERROR,
    FIRST_CONFIGURATION,
    MEMORY,
    NAK,
    STOP,
    Gatord,
    message,
)
from support.tool import PATHLINE, pathline, rows, run


@pytest.fixture
def daemon():
    with Gatord() as started:
        started.rounds = 2
        yield started


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.apc"


def table(*words, **options):
    return json.loads(pathline(*words, "--format", "json", **options).stdout)["rows"]


def size_of(capture):
    frames = capture / "0000000000"
    return frames.stat().st_size if frames.exists() else 0


@pytest.mark.parametrize("protocol, pieces", [(950, [1 << 20]), (780, [1]), (22, [7, 300])])
def test_session_is_saved_as_an_apc(tmp_path, protocol, pieces):
    with Gatord(protocol, pieces=pieces) as daemon:
        daemon.rounds = 2
        said = pathline("record", "-t", daemon.address, cwd=tmp_path).stderr
    capture = tmp_path / "capture-1.apc"
    assert "recorded: 200 samples" in said and capture.name in said
    assert {"0000000000", "captured.xml", "counters.xml", "events.xml", "session.xml"} <= {
        path.name for path in capture.iterdir()
    }
    assert self_counts(capture) == {"copy_page": 150, "clear_page": 50}
    assert counters(capture)[MEMORY]["maximum"] == 10_000
    assert not rows(capture, "info")[0]["is_incomplete"]


def test_the_same_address_reaches_an_agent(tmp_path):
    with listening("--allow-command") as (address, environment):
        pathline("record", "-t", address, "--", "true", cwd=tmp_path, env=environment)
        said = record(tmp_path / "no.plc", "-t", address, env=environment, status=2)
    assert "nothing to profile" in said
    assert [path.name for path in tmp_path.iterdir()] == ["capture-1.plc"]


def test_counters_are_those_that_the_target_has(daemon):
    listed = {row["name"]: row for row in table("counters", "-t", daemon.address)}
    assert len(listed) == 10 and not any("A9" in name for name in listed)
    slot = listed["ARMv8_Cortex_A72_cnt:0x8"]
    assert (slot["title"], slot["group"]) == ("Instruction: Executed", "Cortex_A72")
    assert (slot["slots"], slot["sampling"]) == (2, "yes")
    assert (listed[MEMORY]["class"], listed[MEMORY]["unit"]) == ("absolute", "bytes")


def test_doctor_explains_the_daemon():
    with Gatord(780, is_system_wide=False) as daemon:
        found = {row["topic"]: row["finding"] for row in table("doctor", "-t", daemon.address)}
    assert found["daemon"] == "gatord, protocol 780"
    assert "-S yes" in found["all"] and "8.7" in found["off-cpu"] and "no-kernel" not in found
    assert found["gatord says"] == "Mali is disabled: no device was found"


def test_chosen_counters_take_slots_and_the_daemon_gets_its_own_back(daemon, capture):
    daemon.dropped = {"Linux_net_rx"}
    chosen = ["cycles@5000", "instructions", "ARMv8_Cortex_A72_cnt1:0x19", "linux_NET*"]
    said = record(capture, "-t", daemon.address, *(f"--event={event}" for event in chosen))
    assert [tuple(c.attrib.values()) for c in daemon.delivered("configurations")[0]] == [
        ("ARMv8_Cortex_A53_ccnt", "0x11", "5000"),
        ("ARMv8_Cortex_A72_ccnt", "0x11", "5000"),
        ("ARMv8_Cortex_A53_cnt0", "0x8"),
        ("ARMv8_Cortex_A72_cnt0", "0x8"),
        ("ARMv8_Cortex_A72_cnt1", "0x19"),
        ("Linux_net_rx",),
    ]
    assert "replaces the timer" in said
    assert "left out the counter Linux_net_rx" in said
    assert "left out the counter Linux_net_rx" in warnings(capture)
    assert set(counters(capture)) == {"cycles", "instructions", "ARMv8_Cortex_A72_cnt:0x19"}
    assert daemon.configuration == FIRST_CONFIGURATION


def test_spe_is_chosen_with_its_filters(capture):
    with Gatord(has_spe=True) as daemon:
        daemon.rounds = 1
        assert "spe" in {row["name"] for row in table("counters", "-t", daemon.address)}
        record(capture, "-t", daemon.address, "-e", "spe/ops=load,without=l1d-miss,min-latency=50")
    assert daemon.delivered("configurations")[0].find("spe").attrib == {
        "id": "made_up_spe",
        "event-filter": "0x8",
        "inverse-event-filter": "true",
        "load-filter": "true",
        "store-filter": "false",
        "branch-filter": "false",
        "min-latency": "50",
    }


def test_options_become_the_session(daemon, capture):
    words = ["printf", "[%s]", "two words", "it's", '<&">$HOME', ""]
    options = ["--rate", "4000", "--duration", "0.5", "--call-graph", "dwarf", "--off-cpu"]
    said = record(capture, "-t", daemon.address, *options, "--env", "A=b c", "--", *words)
    session = daemon.delivered("session")[0].attrib
    assert (session["sample_rate"], session["duration"]) == ("high", "1")
    assert session["off_cpu_profiling"] == session["call_stack_unwinding"] == "yes"
    assert session["exclude_kernel_events"] == "no"
    assert run("sh", "-c", session["capture_command"]).stdout == run(*words).stdout
    for note in ["4000 Hz became 10007 Hz", "whole seconds", "frame pointers", "the whole system"]:
        assert note in said
    assert "gatord is not root" in said


@pytest.mark.parametrize(
    "words, reason",
    [
        (["-p", "1"], "-i PID"),
        (["--wait", "app"], "-Q NAME"),
        (["-a"], "-S yes"),
        (["-e", "nothing"], "no counter called nothing"),
        (["-e", f"{MEMORY}@10"], "cannot sample on"),
        (["-e", "*A53_cnt:*"], "counts 2 at once"),
        (["-e", "spe"], "no SPE"),
    ],
)
def test_what_gatord_cannot_do_is_explained(tmp_path, capture, words, reason):
    with Gatord(is_system_wide=False) as daemon:
        assert reason in record(capture, "-t", daemon.address, *words, status=1)
    assert not daemon.delivered("configurations") and not list(tmp_path.iterdir())


def test_an_existing_capture_is_left_alone(daemon, capture):
    capture.mkdir()
    (capture / "mine").touch()
    assert "exists" in record(capture, "-t", daemon.address, status=1)
    assert [path.name for path in capture.iterdir()] == ["mine"]


def test_a_briefly_busy_daemon_is_waited_for(daemon, capture):
    daemon.busy_for = 1
    record(capture, "-t", daemon.address)
    daemon.busy_for = 1000
    said = pathline("doctor", "-t", daemon.address, status=1).stderr
    assert "gatord says: Session already in progress" in said and "one host at a time" in said


@pytest.mark.parametrize(
    "ending, reason",
    [
        (message(ERROR, "Out of\nmemory \x1b[2J."), r"gatord says: Out of memory \x1b[2J;"),
        (message(NAK), "gatord refuses: (no reason)"),
        (message(DATA, b"half a frame")[:-3], "broke off"),
        (struct.pack("<BI", DATA, 2**31), "arrived damaged"),
    ],
    ids=["error", "nak", "cut", "endless"],
)
def test_what_came_before_a_failure_is_kept(daemon, capture, ending, reason):
    daemon.ending = ending
    said = record(capture, "-t", daemon.address, status=1)
    assert reason in said and "as incomplete" in said
    assert sum(self_counts(capture).values()) == 200
    assert rows(capture, "info")[0]["is_incomplete"] and reason[:11] in warnings(capture)


def test_a_capture_without_samples_is_pointed_out(daemon, capture):
    daemon.capture = lambda: daemon.send(message(DATA, apc.summary()) + message(DATA))
    assert "gatord sent no samples" in record(capture, "-t", daemon.address)
    assert "gatord sent no samples" in warnings(capture)


def test_hostile_xml_from_the_daemon_is_refused(daemon):
    daemon.document = lambda kind: "<counters>" * 1000
    assert "nested too deeply" in pathline("counters", "-t", daemon.address, status=1).stderr


def test_live_view_keeps_pace_and_ends_as_the_saved_capture(daemon, capture, tmp_path):
    daemon.rounds = None
    live = tmp_path / "live.plr"

    def samples_shown():
        done = pathline("report", live, "--view", "summary", "--format", "json", status=None)
        return json.loads(done.stdout)["rows"][0]["samples"] if done.returncode == 0 else 0

    with running(PATHLINE, "record", "-t", daemon.address, "-o", capture) as recorder:
        wait_until(lambda: size_of(capture))
        with running(PATHLINE, "analyze", capture, "--follow", "-o", live) as follower:
            first = wait_until(samples_shown)
            wait_until(lambda: samples_shown() > first)
            recorder.send_signal(signal.SIGINT)
            finish(recorder)
            finish(follower)
    assert daemon.heard[-1][0] == STOP and samples_shown() == daemon.samples
    for view in ["functions", "threads", "counters", "warnings"]:
        assert rows(live, view) == rows(capture, view)


ADB = """#!{python}
import pathlib, sys
words = sys.argv[1:]
with open(pathlib.Path(__file__).with_name("calls"), "a") as calls:
    print(*words, file=calls)
print("* daemon started successfully", file=sys.stderr, flush=True)
if words[0] == "devices":
    print("List of devices attached\\nphone  device usb:1 model:Pixel_9\\nother\\tunauthorized\\n")
elif words[:2] == ["-s", "gone"]:
    sys.exit("adb: device 'gone' not found")
elif "--remove" not in words:
    print({ports}[words[-1]])
"""


@pytest.fixture
def adb(tmp_path):
    """Installs a stand-in, whose forwarding to a socket with nothing behind it hangs up at once."""
    folder = tmp_path / "bin"
    folder.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as nothing:

        def hang_up():
            try:
                while True:
                    nothing.accept()[0].close()
            except OSError:
                pass

        def install(**open_ports):
            ports = dict.fromkeys(["abstract", "tcp"], nothing.getsockname()[1]) | open_ports
            by_socket = {
                "localabstract:streamline-data": ports["abstract"],
                "tcp:8080": ports["tcp"],
            }
            (folder / "adb").write_text(ADB.format(python=sys.executable, ports=by_socket))
            (folder / "adb").chmod(0o755)
            return {**os.environ, "PATH": str(folder)}

        threading.Thread(target=hang_up, daemon=True).start()
        yield install
        nothing.shutdown(socket.SHUT_RDWR)


def test_adb_forwards_a_port_and_removes_it(daemon, adb, capture, tmp_path):
    record(capture, "-t", "adb://phone", "-e", "cycles", env=adb(abstract=daemon.port))
    assert (tmp_path / "bin" / "calls").read_text().splitlines() == [
        "-s phone forward tcp:0 localabstract:streamline-data",
        f"-s phone forward --remove tcp:{daemon.port}",
    ]
    assert sum(self_counts(capture).values()) == 200


def test_adb_falls_back_to_the_port_and_explains_failures(daemon, adb, tmp_path):
    assert table("counters", "-t", "adb://", env=adb(tcp=daemon.port))
    for target, environment, reason in [
        ("adb://", adb(), "no daemon answers on adb://"),
        ("adb://gone", adb(), "adb: device 'gone' not found"),
        ("adb://", {"PATH": str(tmp_path)}, "put adb on PATH"),
    ]:
        assert reason in pathline("doctor", "-t", target, env=environment, status=1).stderr
    calls = (tmp_path / "bin" / "calls").read_text()
    assert calls.count("--remove") == calls.count("tcp:0") - 1 == 4


def test_discovery_lists_adbs_devices(adb):
    assert [tuple(row.values()) for row in table("discover", "--no-network", env=adb())] == [
        ("adb://phone", "Pixel_9", "Android, device"),
        ("adb://other", "other", "Android, unauthorized"),
    ]


RESPONDER = """
import select, socket, struct, subprocess, sys
def answer(name, port, protocol):
    return struct.pack("<28s40s4xII4x", b"STR_ANS ", name, port, protocol)
replies = {30001: [b"noise", answer(b"old", 0, 780)], 30003: [answer(b"n" * 40, 9000, 950)] * 2}
sockets = {socket.socket(type=socket.SOCK_DGRAM): port for port in replies}
for server, port in sockets.items():
    server.bind(("", port))
asking = subprocess.Popen(sys.argv[1:])
while asking.poll() is None:
    for server in select.select(list(sockets), [], [], 0.05)[0]:
        request, peer = server.recvfrom(100)
        assert request == b"DST_REQ \\0\\0\\0\\x64"
        for reply in replies[sockets[server]]:
            server.sendto(reply, peer)
"""


def test_discovery_finds_old_and_new_daemons():
    """In a network namespace of its own, so that the broadcast reaches nothing else."""
    network = (
        "ip link add name va type veth peer name vb && ip address add 192.0.2.1/24 brd + dev va"
    )
    start = f'{network} && for i in lo va vb; do ip link set $i up; done && exec "$@"'
    inside = ["unshare", "--map-root-user", "--net", "sh", "-c", start, "sh"]
    if run(*inside, "true", status=None).returncode:
        pytest.skip("a network namespace cannot be made here")
    words = [PATHLINE, "discover", "--no-adb", "--duration", "3", "--format", "json"]
    found = json.loads(run(*inside, sys.executable, "-c", RESPONDER, *words).stdout)["rows"]
    assert [tuple(row.values()) for row in found] == [
        (f"{host}:{port}", name, f"gatord, protocol {protocol}")
        for host in ["127.0.0.1", "192.0.2.1"]
        for port, name, protocol in [(8080, "old", 780), (9000, "n" * 40, 950)]
    ]
