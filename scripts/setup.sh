#!/usr/bin/env bash
# Installs what is missing of Debian's packages in scripts/packages/PURPOSE.txt, for each argument,
# and configures the build folder. The other scripts call it. All it prints goes to standard error.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
exec >&2

install_missing() {
  local missing=() purpose package
  for purpose in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
    done <"$root/scripts/packages/$purpose.txt"
  done
  ((${#missing[@]})) || return 0

  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Install these as root, then try again: apt-get install ${missing[*]}"
      exit 1
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq </dev/null
  "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "${missing[@]}" </dev/null
}

# Elsewhere than on Debian and its relatives, CMake says what is missing.
if command -v dpkg-query >/dev/null; then
  install_missing build "$@"
fi

options=()
if [[ " $* " == *" test "* ]]; then
  options+=(-DKILN_BUILD_TESTS=ON)
  grep -qs '^KILN_BUILD_TESTS:BOOL=ON' "$root/build/CMakeCache.txt" || rm -f "$root/build/build.ninja"
fi
if [[ ! -f $root/build/build.ninja ]]; then
  if command -v ccache >/dev/null; then
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "${options[@]}"
fi
