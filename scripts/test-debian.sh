#!/usr/bin/env bash
# `scripts/test-debian.sh RELEASE [FOLDER [ARGS...]]` runs the README's two commands on what is
# committed, on a bare Debian such as bookworm or trixie, with warnings as errors. A FOLDER keeps that
# system and its build for the next run. ARGS go to CTest. Not part of CI.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

if (($# == 0)) || [[ $1 == -* ]]; then
  echo "usage: scripts/test-debian.sh RELEASE [FOLDER [CTEST ARGS...]]" >&2
  exit 2
fi
release=$1
"$root/scripts/setup.sh" debian

as_root=()
((EUID == 0)) || as_root=(sudo)
if (($# > 1)); then
  system=$(realpath -m "$2")
else
  system=$(mktemp -d -p /var/tmp) # /tmp may be small, or refuse device files.
  trap '"${as_root[@]}" rm -rf --one-file-system "$system"' EXIT
  chmod 755 "$system"
fi

if [[ ! -d $system || -z $(ls -A "$system") ]]; then
  "${as_root[@]}" debootstrap --variant=minbase "$release" "$system"
fi
# debootstrap removes its own folder when it has finished.
if [[ $system == / || -d $system/debootstrap ]] ||
  ! grep -qsx "VERSION_CODENAME=$release" "$system/usr/lib/os-release"; then
  echo "$system holds no finished root of Debian $release. Name a new or empty folder." >&2
  exit 1
fi

# Git leaves the dates of unchanged files alone, so a kept build compiles only what has changed.
checkout=$system/kiln
"${as_root[@]}" install -d -o "$(id -u)" "$checkout"
git init --quiet "$checkout"
git -C "$checkout" fetch --quiet "$root" HEAD
git -C "$checkout" checkout --quiet --force --detach FETCH_HEAD

# The mounts exist only in a namespace of this run, so none is left behind.
corpus=$(cd "$root" && realpath -m "${KILN_CORPUS:-../shared/data}")
"${as_root[@]}" unshare --mount --pid --fork --kill-child bash -eus "$system" "$corpus" "${@:3}" <<'END'
mount -t proc proc "$1/proc"
mount --rbind /dev "$1/dev"
mkdir -p "$1/corpus"
[[ ! -d $2 ]] || mount --bind -o ro "$2" "$1/corpus"
inside=(chroot "$1" env --ignore-environment --chdir=/kiln HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin
  ${http_proxy:+"http_proxy=$http_proxy"} KILN_CORPUS=/corpus KILN_WERROR=ON)
"${inside[@]}" scripts/run.sh build testdata/demo/kiln.json </dev/null
"${inside[@]}" scripts/test.sh "${@:3}" </dev/null
END
echo "Passed on Debian $release."
