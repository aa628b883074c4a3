"""Packs the root file system of a small board: BusyBox, Dropbear, and no sftp or scp."""

import stat
from pathlib import Path

# In the order that they must be loaded.
MODULES = "virtio_mmio failover net_failover virtio_net 9pnet 9pnet_virtio netfs fscache 9p".split()
PASSWORD = "open sesame"
PASSWORD_HASH = "$5$pathline$PFYOc0XtHoLru66LdWhlluG2xPv7BqsWlGm3mX8.FL4"

INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin:/usr/bin:/usr/sbin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tmpfs tmp /tmp
mkdir /dev/pts && mount -t devpts pts /dev/pts
for module in {" ".join(MODULES)}; do insmod /modules/$module.ko; done
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 share /share
hostname board
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
dropbearkey -t ed25519 -f /etc/host_key >/dev/null 2>&1
dropbear -B -r /etc/host_key
cd /share
echo "== ready"
while read -r script; do
    sh -e "/share/$script" >"/share/$script.log" 2>&1 </dev/null
    echo "== status $?"
done
"""

TEXTS = {
    "etc/passwd": "root::0:0::/root:/bin/sh\n"
    f"tester:{PASSWORD_HASH}:1000:1000::/home/tester:/bin/sh\n",
    "etc/group": "root:x:0:\ntester:x:1000:\n",
    "etc/hosts": "127.0.0.1 localhost board\n",
    "etc/sudoers": "tester ALL=(ALL) ALL\n",
    "etc/pam.d/sudo": "auth required pam_unix.so\naccount required pam_permit.so\n"
    "session required pam_permit.so\n",
}
FOLDERS = "dev proc sys tmp run root share work home/tester".split()
PROGRAMS = "bin/busybox usr/sbin/dropbear usr/bin/dropbearkey usr/bin/sudo".split()
LIBRARIES = (
    "lib/ld-* lib/*-linux-*/*.so* lib/*/security/pam_unix.so lib/*/security/pam_permit.so "
    "usr/lib/*-linux-*/*.so* usr/libexec/sudo/sudoers.so usr/libexec/sudo/libsudo_util*"
).split()


class Archive:
    """A cpio archive in the "newc" format, which is what the kernel unpacks."""

    def __init__(self):
        self.data = bytearray()
        self.names = set()

    def add(self, name, mode, contents=b""):
        name = str(name).lstrip("/")
        if name in self.names:
            return
        if "/" in name:
            self.add(name.rpartition("/")[0], stat.S_IFDIR | 0o755)
        self.names.add(name)
        fields = [len(self.names), mode, 0, 0, 1, 0, len(contents), 0, 0, 0, 0, len(name) + 1, 0]
        header = "070701" + "".join(f"{field:08x}" for field in fields) + name + "\0"
        for part in (header.encode(), contents):
            self.data += part
            self.data += bytes(-len(self.data) % 4)

    def add_path(self, name, path, mode=0o755):
        if path.is_symlink():
            self.add(name, stat.S_IFLNK | 0o777, bytes(path.readlink()))
        elif path.is_file():
            self.add(name, stat.S_IFREG | mode, path.read_bytes())


def pack(packages, files):
    """`packages` is where Debian's were unpacked; `files` maps the guest's paths to the host's."""
    archive = Archive()
    archive.add("init", stat.S_IFREG | 0o755, INIT.encode())
    for name, path in files.items():
        archive.add_path(name, Path(path).resolve(strict=True))
    for name in FOLDERS:
        archive.add(name, stat.S_IFDIR | 0o755)
    for name, text in TEXTS.items():
        archive.add(name, stat.S_IFREG | 0o644, text.encode())
    for name in PROGRAMS:
        archive.add_path(name, packages / name, 0o4755 if name.endswith("sudo") else 0o755)
    for pattern in LIBRARIES:
        for path in packages.glob(pattern):
            archive.add_path(path.relative_to(packages), path)
    for path in packages.glob("lib/modules/**/*.ko"):
        if path.stem in MODULES:
            archive.add_path(f"modules/{path.name}", path)
    archive.add("TRAILER!!!", 0)
    return bytes(archive.data)
