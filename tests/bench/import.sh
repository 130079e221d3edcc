#!/usr/bin/env bash
# Kiln's own readers of models against Assimp's, which only reads the file. Kiln also welds, checks
# and mends the mesh.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

kiln-generate wreath 500000 wreath.glb
assimp export wreath.glb wreath.obj >/dev/null
assimp export wreath.glb wreath.fbx -ffbxa >/dev/null # As text: Assimp 5.2 cannot read its own binary FBX.

heading "Reading 500,000 triangles, against Assimp"
for file in wreath.obj wreath.fbx; do
  ours=(kiln-inspect "$file" -q)
  theirs=(assimp info "$file" --raw --silent)
  row "$file, CPU ms" "$(cpu_ms 2 "${ours[*]}")" "$(cpu_ms 2 "${theirs[*]}")" 1
  row "$file, peak MB" "$(peak_mb "${ours[@]}")" "$(peak_mb "${theirs[@]}")" 1
done
