#!/usr/bin/env bash
# Gives what Kiln bakes to other people's software, as docs/clients.md describes, and lints the
# JavaScript and Python that do so. Needs Node.js 20 or later, with npm.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"

scripts/setup.sh test clients
ninja -C build commands kiln-shade kiln-generate

# The tests' packages lie in the build folder, where no search for sources meets them.
work=build/clients
mkdir -p "$work"
cp tests/clients/package{,-lock}.json "$work"
scripts/npm-install.sh "$work"
ln -sfn "../../$work/node_modules" tests/clients/node_modules
scripts/npm-install.sh examples/three

python=/usr/bin/python3 # Debian's packages are installed for this one.
PATH=$root/build/bin:$root/$work/node_modules/.bin:$PATH

prettier --check --log-level warn --print-width 100 '{examples,tests/clients}/**/*.{js,html,css}'
eslint --config tests/clients/eslint.config.js examples tests/clients
tsc --project tests/clients
$python -m flake8 --max-line-length 100 tests/clients/{,in_blender/}*.py examples/blender/*.py
$python -m mypy --strict --ignore-missing-imports --cache-dir "$work/mypy" tests/clients/{,in_blender/}*.py examples/blender/*.py

rm -rf "$work"/{demo,baked,renders}
kiln-build -q testdata/demo/kiln.json -o "$work/demo"
kiln-build -q tests/clients/kiln.json -o "$work/baked"
build/tests/kiln-shade "$work"/demo/skies/{noon.ktx2,noon_diffuse.ktx2,noon_sh.json,brdf.ktx2} \
  >"$work/baked/shaded.json"

$python -B -m unittest discover --start-directory tests/clients --pattern '*_test.py'
node --test --test-reporter spec tests/clients/*.test.js
echo "The clients passed. What they drew is in $work/renders."
