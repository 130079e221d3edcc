#!/usr/bin/env bash
# scripts/view.sh [DIR [PORT]] shows a baked folder in the browser, as docs/viewer.md describes.
# Without DIR it bakes the demo, and shows that. Needs Node.js 20 or later, with npm.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" node
"$root/scripts/npm-install.sh" "$root/examples/three" >&2
if (($# == 0)); then
  "$root/scripts/run.sh" build "$root/testdata/demo"
  set -- "$root/testdata/demo/baked"
  # The README's map is not in the manifest, which many tests bake.
  "$root/scripts/run.sh" pack "$root/testdata/demo/downloads" --target gltf -o "$1/scenes"
fi
exec node "$root/examples/three/serve.js" "$@"
