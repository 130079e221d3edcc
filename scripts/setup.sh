#!/usr/bin/env bash
# Installs what is missing of Debian's packages in scripts/packages/PURPOSE.txt, for each argument,
# and configures the build folder. The other scripts call it. All it prints goes to standard error.
# With the one argument `node`, it only sees to Node.js.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
exec >&2

# apt_get COMMAND ARGS...: as root, with fresh lists, and without questions.
apt_get() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Run this as root, then try again: apt-get ${*@Q}"
      return 1
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing ${*:2}"
  "${as_root[@]}" apt-get update -qq </dev/null &&
    "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 -y -qq --no-install-recommends "$@" </dev/null
}

install_missing() {
  local missing=() purpose package
  for purpose in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
    done <"$root/scripts/packages/$purpose.txt"
  done
  ((${#missing[@]} == 0)) || apt_get install "${missing[@]}"
}

has_node() {
  command -v npm >/dev/null && command -v node >/dev/null &&
    (($(node -p 'parseInt(process.versions.node)') >= 20))
}

# First, since it is the one thing that Debian 12 cannot supply.
if [[ " $* " == *" clients "* || $* == node ]] && ! has_node; then
  if ! { command -v apt-get >/dev/null && apt_get satisfy 'nodejs (>= 20), npm' && has_node; }; then
    echo "Install Node.js 20 or later, with npm, then try again. Debian has it from release 13 on."
    exit 1
  fi
fi
[[ $* != node ]] || exit 0

# Elsewhere than on Debian and its relatives, CMake says what is missing.
if command -v dpkg-query >/dev/null; then
  install_missing build "$@"
fi

options=()
if [[ " $* " == *" test "* ]]; then
  options+=(-DKILN_BUILD_TESTS=ON)
  grep -qs '^KILN_BUILD_TESTS:BOOL=ON' "$root/build/CMakeCache.txt" || rm -f "$root/build/build.ninja"
fi
# Only in a new build folder: to bring it in later would compile everything again.
if [[ ! -f $root/build/CMakeCache.txt ]] && command -v ccache >/dev/null; then
  options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
fi
if [[ ! -f $root/build/build.ninja ]]; then
  cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "${options[@]}"
fi
