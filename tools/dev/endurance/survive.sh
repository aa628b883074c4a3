# shellcheck shell=bash
# Fails every allocation in turn, and tries thousands of cuts, flips and full disks (45 minutes).
export PATHLINE_EXHAUSTIVE=1
source tools/dev/suites/survive.sh
