#!/usr/bin/env bash
# scripts/view.sh [DIR [PORT]] shows a baked folder in the browser, as docs/viewer.md describes.
# Without DIR it bakes the demo, and shows that. Needs Node.js 20 or later, with npm.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

if ! command -v npm >/dev/null || ! command -v node >/dev/null; then
  echo "Install Node.js 20 or later, with npm, then try again. Debian has it from release 13 on." >&2
  exit 1
fi
"$root/scripts/npm-install.sh" "$root/examples/three" >&2
if (($# == 0)); then
  "$root/scripts/run.sh" build "$root/testdata/demo"
  set -- "$root/testdata/demo/baked"
  "$root/scripts/run.sh" pack "$root/testdata/demo/packs/yard.pk3" --target gltf -o "$1/scenes"
fi
exec node "$root/examples/three/serve.js" "$@"
