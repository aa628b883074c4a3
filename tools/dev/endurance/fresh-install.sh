# shellcheck shell=bash
# Installs every package in new roots of Debian 12, or the release given, and of Debian 11 (8 minutes).
release=${1:-bookworm}
too_old=bullseye
desktop=(libgtk-3-0 adwaita-icon-theme fonts-dejavu-core xdotool)
install_packages test workbench package-test newest-eclipse
./dev package here
compile "$BUILD" --target workbench-tests
# shellcheck source=tools/dev/fresh_root.sh
source tools/dev/fresh_root.sh

# Runs tests of the `package` suite with the root of RELEASE as the user's machine.
test_in_root() {
    local release=$1
    shift
    as_root env PATHLINE_USERS_ROOT="$roots/$release" BUILD="$BUILD" PATHLINE_SWT="${swt:-/usr/lib/jni}" \
        "$PYTHON" -B -m pytest --quiet "$@"
}

make_root "$release"
say "The .deb, as an ordinary user"
as_root cp "$BUILD"/dist/*.deb "$BUILD/bin/pathline-demo" "$roots/$release/opt"
install_in_root "$release" '/opt/*.deb'
in_root "$release" user 'pathline record -o run.plc -- /opt/pathline-demo 60
    pathline report run.plc --view lines --limit 3 | grep median
    pathline report run.plc --view instructions --function median | grep -m 1 cmp
    pathline-agent --version'
in_root "$release" root 'ldconfig -p | grep libpathline.so.0
    dpkg --verify pathline
    apt-get -qq autopurge pathline >/dev/null
    ! find /etc /usr /var/lib/dpkg -name "*pathline*" | grep .'

say "The update site, the tar.gz and the workbench, with only Java and GTK"
install_in_root "$release" default-jre-headless "${desktop[@]}"
in_root "$release" root '! dpkg-query -W | grep -E "^(libdw|libelf|libcapstone|libswt)|-dev\b"'
test_in_root "$release" tests/package/test_{site,tar,workbench}.py

make_root "$too_old"
say "Too old a C library"
install_in_root "$too_old" openjdk-17-jre-headless "${desktop[@]}"
# Debian 12's SWT would not load there either, but that of Eclipse's makers does.
swt=$RESULTS/swt
"$PYTHON" tests/workbench/newest/fetch.py "$swt" \
    <(echo org.eclipse.platform:org.eclipse.swt.gtk.linux.ARCH:3.122.0)
"$PYTHON" -m zipfile --extract "$swt"/*.jar "$swt"
test_in_root "$too_old" tests/package -k too_old
