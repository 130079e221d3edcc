#!/usr/bin/env bash
# kiln-model's web profile against glTF-Transform's `optimize`, on the corpus's models to ship. Each
# model is one call of either.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ ! -f $corpus/ship/peers.tsv ]] || ! command -v npm >/dev/null; then
  echo "Shipping models: skipped, as it needs the corpus, and Node.js 20 or later with npm."
  exit
fi
peer=$root/build/bench/gltf-transform
[[ -x $peer/node_modules/.bin/gltf-transform ]] ||
  npm install --prefix "$peer" --silent --ignore-scripts --no-audit --no-fund @gltf-transform/cli@4.5.1
PATH=$peer/node_modules/.bin:$PATH

while read -r model; do
  ours=$(cpu_ms 1 "kiln-model '$corpus/$model' -o ours.glb --profile web --max-size 1024 -q")
  theirs=$(cpu_ms 1 "gltf-transform optimize '$corpus/$model' theirs.glb --texture-compress webp --texture-size 1024 --simplify false")
  echo "$(basename "$model") $ours $theirs $(stat -c %s ours.glb) $(stat -c %s theirs.glb)"
done < <(awk 'NR > 1 { print $1 }' "$corpus/ship/peers.tsv") >figures.txt

heading "The web profile, against glTF-Transform"
while read -r model ours theirs _; do
  row "$model, CPU ms" "$ours" "$theirs" 1/2
done <figures.txt
read -r ours theirs our_bytes their_bytes < <(awk '
  { ours += $2; theirs += $3; our_bytes += log($4); their_bytes += log($5) }
  END { printf "%.0f %.0f %.0f %.0f\n", ours, theirs, exp(our_bytes / NR), exp(their_bytes / NR) }' figures.txt)
row "All, CPU ms" "$ours" "$theirs" 1/2
row "Geometric mean, bytes" "$our_bytes" "$their_bytes" 0.85
