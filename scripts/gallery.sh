#!/usr/bin/env bash
# Writes the README's pictures: the demo's own previews, made small.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" gallery
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$root/scripts/run.sh" build "$root/testdata/demo" -o "$work" --cache off --quiet

mkdir -p "$root/docs/gallery"
for pair in normal:brick_n env:noon lightmap:courtyard mrm:figure recolor:variants fog:fog; do
  convert "$work/previews/${pair#*:}.png" -resize '560x320>' -strip -quality 80 \
    "$root/docs/gallery/${pair%:*}.jpg"
done
