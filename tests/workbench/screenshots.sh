#!/usr/bin/env bash
# Takes the pictures in docs/images again, in a real workbench at 200% scale.
set -euo pipefail
ROOT=$(readlink -f "$(dirname "$0")/../..")
BUILD=$ROOT/build
cd "$ROOT"
# shellcheck source=tools/dev/common.sh
source tools/dev/common.sh
install_packages workbench screenshots
build_all
compile "$BUILD" --target workbench-tests

export GDK_SCALE=2 WORKBENCH_CONFIG=$BUILD/screenshots
mkdir -p "$WORKBENCH_CONFIG/gtk-3.0" docs/images
printf '[Settings]\ngtk-font-name=Inter 10\ngtk-cursor-blink=false\n' >"$WORKBENCH_CONFIG/gtk-3.0/settings.ini"

# take SCREEN CLASS#TEST [WORKBENCH_ARGUMENT]...
take() {
    WORKBENCH_ARGUMENTS="-sources $ROOT/demo ${*:3}" xvfb-run --auto-servernum \
        --server-args "-screen 0 $1x24 -noreset" \
        tests/workbench/session.sh "$BUILD/screenshots/junit.xml" "$2"
}

take 2880x2100 Screenshots#workbench
take 3200x1800 Screenshots#timeline
take 3200x1800 Screenshots#crowd -cssTheme org.eclipse.e4.ui.css.theme.e4_dark
take 2880x1700 Screenshots#heat
take 2880x1700 Screenshots#callGraph -cssTheme org.eclipse.e4.ui.css.theme.e4_dark
take 2880x1700 DialogScreenshots#options
take 2880x1700 DialogScreenshots#counters -cssTheme org.eclipse.e4.ui.css.theme.e4_dark
take 2880x1500 SpeScreenshots#memory
take 2880x1300 CompareScreenshots#compare
[ -z "${PATHLINE_CDT:-}" ] || take 2880x1500 CdtScreenshots
