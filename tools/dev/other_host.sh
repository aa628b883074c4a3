# shellcheck shell=bash
# Cross-builds the command and the libraries for AArch64 hosts, or on such a host for x86-64, into
# build/hosts/$other_host.
other_host=arm64 machine=aarch64
[ "$(uname -m)" != aarch64 ] || other_host=amd64 machine=x86_64
triplet=$machine-linux-gnu
libraries=$BUILD/hosts/$other_host/libraries
host_build=$BUILD/hosts/$other_host/build

# The packages of the libraries that this machine's build links to and loads, but for the C library.
library_packages() {
    {
        grep -e '-dev$' tools/packages/build.txt
        ldd "$BUILD/bin/pathline" | awk -v folder="$(uname -m)-linux-gnu" '/=>/ { print "*/" folder "/" $1 }' |
            xargs dpkg-query --search | cut -d: -f1
    } | grep -vE '^lib(c6|cmocka)' | sort -u
}

mapfile -t wanted < <(library_packages)
tools/fetch_foreign.sh "$other_host" "$libraries" "${wanted[@]}"
find "$libraries" -type l -lname '/*' -print0 | while read -rd '' link; do
    ln -sfr "$libraries$(readlink "$link")" "$link"
done

if [ ! -e "$host_build/lib/libcapstone.so.5" ]; then
    wheel=$BUILD/hosts/$other_host/capstone
    # shellcheck disable=SC2154 # setup/build/capstone.sh names the package.
    "$BUILD/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --upgrade \
        --only-binary :all: --platform "manylinux2014_$machine" --target "$wheel" "$capstone_package"
    install -D -m 644 "$wheel/capstone/lib/libcapstone.so" "$host_build/lib/libcapstone.so.5"
fi

say "Building the command and the libraries for $machine hosts"
link_flags="-Wl,-rpath-link,'$libraries/lib/$triplet:$libraries/usr/lib/$triplet'"
configure "$host_build" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$machine" \
    -DCMAKE_C_COMPILER="$triplet-gcc" -DCMAKE_FIND_ROOT_PATH="$libraries" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
    -DCMAKE_{EXE,MODULE,SHARED}_LINKER_FLAGS="$link_flags" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" \
    -DPATHLINE_PLUGIN=OFF -DPATHLINE_JNI=ON -DPATHLINE_TESTS=OFF
compile "$host_build"
