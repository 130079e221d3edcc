#!/usr/bin/env bash
# Draws the pictures of the README and the walk-throughs, from the demo's generated sources.
# Needs Node.js 20 or later, with npm.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"

scripts/setup.sh node
scripts/setup.sh gallery
mkdir -p build/clients docs/gallery
cp tests/clients/package{,-lock}.json build/clients
scripts/npm-install.sh build/clients
ln -sfn ../../build/clients/node_modules tests/clients/node_modules

work=$(mktemp -d)
server=
trap 'rm -rf "$work"; [[ -z $server ]] || kill "$server"' EXIT
scripts/run.sh build testdata/demo -o "$work/demo" --cache off --quiet

# The tools' own previews, made small.
for pair in normal:brick_n env:noon lightmap:courtyard mrm:figure recolor:variants fog:fog; do
  convert "$work/demo/previews/${pair#*:}.png" -resize '560x320>' -strip -quality 80 \
    "docs/gallery/${pair%:*}.jpg"
done

# What the walk-throughs bake, as the viewer shows it.
hero=(testdata/demo/hero/hero.glb --clips testdata/demo/hero/clips --in-place --profile web --quiet)
build/bin/kiln mrm "${hero[@]}" -o "$work/shown/hero_mrm.glb"
build/bin/kiln crowd "${hero[@]}" -o "$work/shown/hero_far.glb"
build/bin/kiln pack testdata/demo/downloads --target gltf --light lightmap -o "$work/shown" --quiet
exec {printed}< <(exec scripts/view.sh "$work/shown" 0)
server=$!
read -r _ address _ <&"$printed"
node tests/clients/gallery.js "$address" "$work"
for name in map character; do
  convert "$work/$name.png" -gravity south -crop 100%x85%+0+0 -resize 840x -strip -quality 86 \
    "docs/gallery/$name.jpg"
done
