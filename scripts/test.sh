#!/usr/bin/env bash
# Sets up, builds and runs every test. Arguments go to CTest: `scripts/test.sh -R mips`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" test
ninja -C "$root/build"
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
