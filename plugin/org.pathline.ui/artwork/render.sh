#!/usr/bin/env bash
# Renders each bundle's drawings into its icons folder, at 100% and 200%. Needs rsvg-convert (librsvg2-bin).
set -euo pipefail
cd "$(dirname "$0")"
for drawing in ../../*/artwork/*.svg; do
    icon=${drawing/artwork/icons}
    rsvg-convert --width 16 --output "${icon%.svg}.png" "$drawing"
    rsvg-convert --width 32 --output "${icon%.svg}@2x.png" "$drawing"
done
for size in 32 128; do
    rsvg-convert --width $size --output "../../org.pathline.product/icons/pathline-$size.png" capture.svg
done
