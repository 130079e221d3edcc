#!/usr/bin/env bash
# kiln-lightmap has no peer with a command line, so it is held to a budget and to its own scaling.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

real=$corpus/maps/quake2/lq_e0m1.bsp
if [[ -f $real ]]; then
  cp "$real" real.bsp
  heading "Lightmaps with mesh, CPU ms, against a budget"
  row "Quake 2, 2,903 faces" "$(cpu_ms 10 'kiln-lightmap real.bsp -o out')" 150 1
fi

# The size counts blocks, of six faces each. Linear growth is a ratio of 10; a fifth more allows for noise and caches.
kiln-generate map 1000 small.bsp
kiln-generate map 10000 large.bsp
heading "Lightmaps with mesh, 60,000 faces against 6,000"
row "CPU ms" "$(cpu_ms 3 'kiln-lightmap large.bsp -o out')" "$(cpu_ms 10 'kiln-lightmap small.bsp -o out')" 12
row "peak MB" "$(peak_mb kiln-lightmap large.bsp -o out -q)" "$(peak_mb kiln-lightmap small.bsp -o out -q)" 12
