#!/usr/bin/env bash
# kiln-model's compressed geometry against gltfpack's, with the images copied as they are by both.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

pack="-o packed.glb -cc -kn -km -ke"
heading "Compressed geometry, CPU ms, against gltfpack"
kiln-generate wreath 1000000 wreath.glb
row "a million triangles" "$(cpu_ms 3 "kiln-model wreath.glb -o out.glb --geometry meshopt -q")" \
  "$(cpu_ms 3 "gltfpack -i wreath.glb $pack")" 1

[[ -f $corpus/ship/peers.tsv ]] || exit 0
ln -s "$corpus" data
models=$(awk 'NR > 1 { printf "data/%s ", $1 }' data/ship/peers.tsv)
theirs=$(cpu_ms 5 "sh -c 'for model in $models; do gltfpack -i \$model $pack; done'")
row "11 real models in one call" \
  "$(cpu_ms 5 "kiln-model $models -o out --geometry meshopt -q")" "$theirs" 1
row "in a call each" "$(cpu_ms 5 "sh -c 'for model in $models; do
  kiln-model \$model -o out.glb --geometry meshopt -q; done'")" "$theirs" 1
