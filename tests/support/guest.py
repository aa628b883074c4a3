"""Boots one of Debian's Arm kernels under QEMU, as a board to profile.

    with Guest("arm64", tmp_path, files={"/work/program": program}) as guest:
        guest.run("uname -m")
        pathline("record", *guest.over_ssh(), "-o", capture, "--", "/work/program")

`./dev test guest` fetches the kernels. The guest's network reaches nothing, and only this
machine's loopback reaches it.
"""

import os
import queue
import socket
import subprocess
import threading

from support import initramfs
from support.tool import BUILD, run

MACHINES = {
    "arm64": ("qemu-system-aarch64", "virt", "cortex-a53"),
    "armhf": ("qemu-system-arm", "virt,highmem=off", "cortex-a15"),
}
TRIPLETS = {"arm64": "aarch64-linux-gnu", "armhf": "arm-linux-gnueabihf"}
AGENTS = {"arm64": "aarch64", "armhf": "arm"}
AGENT_PORT = 8080
PATIENCE_SECONDS = 300


def packages(arch):
    """Where the guest's Debian packages are unpacked. It also serves as a sysroot."""
    return BUILD / "guest" / arch


def agent(arch):
    is_native = os.uname().machine == AGENTS[arch]
    return BUILD / "bin" / ("pathline-agent" if is_native else f"pathline-agent-{AGENTS[arch]}")


def cross_compile(arch, output, *words):
    run(f"{TRIPLETS[arch]}-gcc", "-o", output, *words)
    return output


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


class Guest:
    """`share` is a folder that the guest sees as /share. The agent is its /work/pathline-agent.

    With `icount` an instruction takes 2 ** icount nanoseconds, which spreads samples evenly over a
    loop's instructions and lets the PMU count them. armhf then boots only with one core.
    """

    def __init__(self, arch, folder, files=None, cpu=None, cores=2, icount=None, has_pmu=True):
        self.arch = arch
        self.folder = folder
        self.share = folder / "share"
        self.share.mkdir(parents=True)
        self.ssh_port, self.agent_port = free_ports(2)
        self.scripts = 0
        self.console = []
        self.marks = queue.Queue()

        root = folder / "initramfs.cpio"
        files = {"/work/pathline-agent": agent(arch), **(files or {})}
        root.write_bytes(initramfs.pack(packages(arch), files))
        program, machine, default_cpu = MACHINES[arch]
        words = [program, "-M", machine, "-cpu", cpu or default_cpu, "-smp", str(cores)]
        words += ["-accel", "tcg", "-m", "768", "-nodefaults", "-display", "none", "-no-reboot"]
        words += [] if icount is None else ["-icount", f"shift={icount}"]
        if arch == "armhf" and has_pmu:
            words += ["-dtb", self._device_tree_with_pmu(words, cores)]
        forwards = [(self.ssh_port, 22), (self.agent_port, AGENT_PORT)]
        network = "".join(f",hostfwd=tcp:127.0.0.1:{here}-:{there}" for here, there in forwards)
        words += ["-kernel", next(packages(arch).glob("boot/vmlinuz-*")), "-initrd", root]
        words += ["-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests", "-serial", "stdio"]
        words += ["-netdev", f"user,id=net,restrict=on{network}"]
        words += ["-device", "virtio-net-device,netdev=net"]
        words += ["-fsdev", f"local,id=share,path={self.share},security_model=none"]
        words += ["-device", "virtio-9p-device,fsdev=share,mount_tag=share"]
        self.process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        threading.Thread(target=self._read_console, daemon=True).start()

    def _device_tree_with_pmu(self, words, cores):
        """QEMU leaves the 32-bit board's PMU out of its device tree."""
        tree = self.folder / "board.dtb"
        run(*words, "-machine", f"dumpdtb={tree}")
        run("fdtput", "-t", "s", tree, "/pmu", "compatible", "arm,cortex-a15-pmu")
        level_high_on_all_cores = f"{(1 << cores) - 1:x}04"
        run("fdtput", "-t", "x", tree, "/pmu", "interrupts", "1", "7", level_high_on_all_cores)
        return tree

    def _read_console(self):
        for line in self.process.stdout:
            text = line.decode(errors="replace").strip()
            self.console.append(text)
            if "== " in text:
                self.marks.put(text.partition("== ")[2])
        self.marks.put("the guest has ended")

    def _await(self, word):
        try:
            mark = self.marks.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            mark = "the guest does not answer"
        assert mark.startswith(word), "\n".join([mark, *self.console[-30:]])
        return mark.removeprefix(word)

    def __enter__(self):
        try:
            self._await("ready")
        except BaseException:
            self.cut_power()
            raise
        return self

    def __exit__(self, *details):
        self.cut_power()

    def cut_power(self):
        self.process.kill()
        self.process.wait()

    def run(self, script, status=0):
        """Runs a script with `sh -e`, as root and in /share. Returns all that it printed."""
        self.scripts += 1
        path = self.share / f"script-{self.scripts}"
        path.write_text(script + "\n")
        self.process.stdin.write(f"{path.name}\n".encode())
        self.process.stdin.flush()
        outcome = int(self._await("status"))
        output = path.with_suffix(".log").read_text(errors="replace")
        assert status in (None, outcome), f"{script}\ngave {outcome}:\n{output}"
        return output

    def record(self, name, words):
        """Records on the guest alone. `words` are the agent's, as shell text. Returns the .plc."""
        self.run(f"/work/pathline-agent record -o /tmp/{name}.plc {words}\nmv /tmp/{name}.plc .")
        return self.share / f"{name}.plc"

    def over_ssh(self, user="root"):
        """The options of `pathline` that reach the guest, with none of the user's own keys."""
        options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR"]
        options += ["PubkeyAuthentication=no", "ControlPath=none", "ProxyCommand=none"]
        words = ["--target", f"ssh://{user}@127.0.0.1:{self.ssh_port}"]
        return words + [word for option in options for word in ("--ssh-option", option)]
