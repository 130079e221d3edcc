#!/usr/bin/env bash
# lost_worker.sh CHECKOUT SLURM_USR: what scripts/test-cluster.sh runs inside its namespaces.
set -euo pipefail
root=$1
# shellcheck source=tests/cluster/cluster.sh
source "$root/tests/cluster/cluster.sh"
PATH=$root/build/bin:$PATH
unset KILN_CACHE

work=$(mktemp -d)
chmod 755 "$work" # munged wants its socket within everyone's reach.
finish() {
  (($? == 0)) || tail -n 20 "$work"/*.log >&2
  kill -KILL -1 2>/dev/null || true # All others in this namespace.
  rm -rf "$work"
}
trap finish EXIT
cd "$work"
start_cluster "$2"

# The demo has every tool, and chained jobs. The name must reach the nodes as text.
project="100% \$(art) 'demo'"
cp -r "$root/testdata/demo" "$project"
rm -rf "$project/baked"
kiln build "$project" -o local --quiet

# Freezes a process that is baking on worker one, and names it in $victim.
caught_in_mid_job() {
  local file
  for file in "$project"/baked/.kiln/*.staging/*/.kiln-*.tmp; do
    victim=${file##*/.kiln-}
    victim=${victim%%-*}
    grep -qsz '^SLURMD_NODENAME=one$' "/proc/$victim/environ" || continue
    kill -STOP "$victim" || continue
    [[ -e $file ]] && return
    kill -CONT "$victim"
  done
  return 1
}

parent_of() {
  ps -o ppid= -p "$1" | tr -d ' '
}

kiln build "$project" --slurm --sbatch=--partition=art --json >report.json 2>kiln.log &
build=$!
deadline=$((SECONDS + 60))
until caught_in_mid_job; do ((SECONDS < deadline)); done

# A job outlives its node's daemon, so the step and all below it must die too.
task=$(parent_of "$victim")
kill -KILL "$(<one.pid)" "$(parent_of "$task")" "$task" "$victim"
wait "$build"

grep -q 'requeue job' controller.log
diff -r --exclude=.kiln local "$project/baked"
jobs=$(grep -c '"status": "baked"' report.json)

kiln build "$project" --slurm --json >report.json 2>again.log
[[ $(grep -c '"status": "cached"' report.json) == "$jobs" ]]
[[ $(<again.log) != *Slurm* ]]
echo "Cluster test passed: $jobs jobs equal a local build, with a worker lost in mid-job."
