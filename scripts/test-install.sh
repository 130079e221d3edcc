#!/usr/bin/env bash
# Uses Kiln as others get it, outside the checkout: from the Debian package, from a moved prefix, in
# another CMake project, and from a clone.
# Arguments pick among: package prefix project manual setup node clone.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" install
ninja -C "$root/build" commands manuals-and-completion >&2

# shellcheck source=tests/install/checks.sh
source "$root/tests/install/checks.sh"
unset KILN_CACHE LD_LIBRARY_PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$root/build/bin/kiln" build "$root/testdata/demo" -o expected --cache off --quiet
quietly cmake --install "$root/build" --prefix "$work/first"
prefix="$work/moved prefix"
mv first "$prefix"

(($#)) || set -- package prefix project manual setup node clone
for check in "$@"; do
  SECONDS=0
  mkdir "$work/$check"
  cd "$work/$check"
  "check_$check"
  echo "Passed: $check, in $SECONDS s"
done
