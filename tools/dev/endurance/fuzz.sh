# shellcheck shell=bash
# Fuzzes each parser for ten minutes of CPU time (130 minutes, divided by the cores).
# Arguments go to tests/fuzz/campaign.py. The corpora stay, and the figures start afresh.
source tools/dev/sanitized.sh
rm -f "$BUILD/fuzz/figures.json"
"$PYTHON" tests/fuzz/campaign.py --work "$BUILD/fuzz" "$@" | tee "$RESULTS/figures.md"
