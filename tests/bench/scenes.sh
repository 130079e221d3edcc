#!/usr/bin/env bash
# No other converter keeps a map's light, so scenes are held to budgets and to their own scaling.
# KILN_BASEOA names OpenArena's data, if it is not where Debian puts it.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

game=${KILN_BASEOA:-/usr/share/games/openarena/baseoa}
if [[ -d $game ]]; then
  ln -s "$game" baseoa
  scene=(kiln-pack --base baseoa --target gltf -q -o out)
  dm1=baseoa/pak1-maps.pk3/maps/oa_dm1.bsp
  heading "oa_dm1 with its textures, against a budget"
  row "CPU ms" "$(cpu_ms 3 "${scene[*]} $dm1")" 1500 1
  "${scene[@]}" $dm1 --profile web
  row "bytes with --profile web" "$(stat -c %s out/oa_dm1/oa_dm1.glb)" 2500000 1

  six=(baseoa/pak1-maps.pk3/maps/{oa_dm1,oa_dm4,wrackdm17,kaos2}.bsp
    baseoa/pak6-patch088.pk3/maps/{aggressor,oasago2}.bsp)
  heading "Six maps of OpenArena"
  row "peak MB" "$(peak_mb "${scene[@]}" "${six[@]}")" 1000 1
  "${scene[@]}" "${six[@]}" --json >report.json
  total() { grep -o "\"$1\": *[0-9]*" report.json | awk -F: '{ sum += $2 } END { print sum }'; }
  row "triangles, against the maps' own" "$(total triangles)" "$(total map_triangles)" 4
fi

# The size counts blocks, of six faces each. A fifth more than linear growth allows for noise and caches.
kiln-generate map 200 small.bsp
kiln-generate map 2000 large.bsp
scene=(kiln-pack --target gltf -q -o out)
heading "A scene of 12,000 faces against 1,200"
row "CPU ms" "$(cpu_ms 1 "${scene[*]} large.bsp")" "$(cpu_ms 3 "${scene[*]} small.bsp")" 12
row "peak MB" "$(peak_mb "${scene[@]}" large.bsp)" "$(peak_mb "${scene[@]}" small.bsp)" 12
