#!/usr/bin/env bash
# kiln-fog against stb_perlin, the one installable peer that tiles exactly.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# per_voxel RUNS COMMAND: CPU nanoseconds for each voxel of a 256 cube.
per_voxel() {
  cpu_ms "$@" | awk '{ printf "%.2f", $1 * 1e6 / 256 ^ 3 }'
}

heading "kiln-fog, 256 cubed, 4 octaves, CPU ns a voxel"
peer=$(per_voxel 3 stb-perlin)
row "Perlin against stb_perlin" "$(per_voxel 10 "kiln-fog -o fog.ktx2 --size 256")" "$peer" 1/10
row "Worley against 25 ns" "$(per_voxel 5 "kiln-fog -o fog.ktx2 --size 256 --noise worley")" 25 1
row "Warped Perlin against plain stb_perlin" "$(per_voxel 3 "kiln-fog -o fog.ktx2 --size 256 --warp 0.5")" "$peer" 1

heading "kiln-fog, 512 cubed, peak MB against 400"
for arguments in "fog.ktx2" "fog.ktx2 --mips" "fog.ktx2 --format r16f" "fog.png"; do
  # shellcheck disable=SC2086
  row "$arguments" "$(peak_mb kiln-fog --size 512 -o $arguments)" 400 1
done
