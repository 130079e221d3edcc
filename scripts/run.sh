#!/usr/bin/env bash
# `scripts/run.sh ARGS` is `kiln ARGS`, set up and built first if need be.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh"
# Standard output is Kiln's alone, so that --json can be piped. `cmake --install` needs the manuals.
ninja -C "$root/build" commands manuals-and-completion </dev/null |
  { grep -v '^ninja: \(Entering\|no work\)\|Re-checking' || true; } >&2
exec "$root/build/bin/kiln" "$@"
