#!/usr/bin/env bash
# Runs Kiln beside its peers and prints ratios. `scripts/bench.sh NAME...` runs only tests/bench/NAME.sh.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" test bench
ninja -C "$root/build" commands kiln-bare-bakes kiln-codecs kiln-generate kiln-posing kiln-tiles stb-perlin >&2

if (($# == 0)); then
  for script in "$root"/tests/bench/*.sh; do
    [[ $script == */common.sh ]] || set -- "$@" "$(basename "$script" .sh)"
  done
fi
for name in "$@"; do
  bash "$root/tests/bench/$name.sh"
done
