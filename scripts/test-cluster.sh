#!/usr/bin/env bash
# Bakes on a real Slurm cluster of two workers, kills one in mid-job, and compares with a local build.
# The cluster lives on loopback in namespaces of its own, so it needs root, and leaves nothing behind.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" cluster
ninja -C "$root/build" commands >&2

# Unpacked and not installed, since installing would start their services.
slurm=$root/build/slurm
if [[ ! -e $slurm/complete ]]; then
  rm -rf "$slurm"
  mkdir "$slurm"
  packages=(libmunge2 munge slurm-client slurm-wlm-basic-plugins slurmctld slurmd)
  (cd "$slurm" && apt-get download -qq "${packages[@]}")
  for package in "$slurm"/*.deb; do dpkg -x "$package" "$slurm"; done
  touch "$slurm/complete"
fi

as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" timeout 600 unshare --net --uts --pid --fork --mount-proc --kill-child \
  bash "$root/tests/cluster/lost_worker.sh" "$root" "$slurm/usr"
