#!/usr/bin/env bash
# Makes bundled.plc again, after ./dev build. Do so whenever the demo's sources change.
# The capture holds the demo itself, and nothing of the machine that records it.
set -euo pipefail
demo=$(dirname "$(readlink -f "$0")")
scratch=$(mktemp -d /tmp/camera.XXXX)
trap 'rm -rf "$scratch"' EXIT
root=$(dirname "$demo")
cp "$root"/build/bin/pathline{,-demo} "$scratch"
cd "$scratch"

# The usual agent is static, and would not load the library below.
gcc -D_GNU_SOURCE -I"$root/native" -I"$root/native/include" -o pathline-agent "$root/native/agent/main.c" \
    "$root"/build/native/{agent,wire,base}/libpl_*.a -lzstd -lz

gcc -shared -fPIC -o anonymous.so -x c - <<'END'
#include <linux/fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

int uname(struct utsname *names)
{
    int result = syscall(SYS_uname, names);
    strcpy(names->nodename, "demo");
    strcpy(names->release, "6.1");
    strcpy(names->version, "");
    return result;
}

/* The kernel's build-id is in its notes. */
int open64(const char *path, int flags, int mode)
{
    return syscall(SYS_openat, AT_FDCWD, strcmp(path, "/sys/kernel/notes") ? path : "", flags, mode);
}
END

as_user=()
if [ "$(id -u)" -eq 0 ]; then
    chown nobody .
    as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi
# Frame pointers need no copy of the stack, nor the C library that the demo ran with.
"${as_user[@]}" env -i LD_PRELOAD="$scratch/anonymous.so" XDG_CACHE_HOME="$scratch" \
    ./pathline record --no-kernel --call-graph fp --env LD_PRELOAD= -o bundled.plc -- ./pathline-demo
./pathline report bundled.plc --view info | grep -x "Host: demo"
rm -rf bundled.plc/files/vdso "$demo/bundled.plc"
cp -r --no-preserve=mode bundled.plc "$demo"
