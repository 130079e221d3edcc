# shellcheck shell=bash
# What every benchmark starts with: Kiln on the PATH, an empty folder to work in, and meters.
set -euo pipefail
export LC_ALL=C
unset KILN_CACHE
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$root/build/bin:$root/build/tests:$PATH
corpus=$(realpath -m "${KILN_CORPUS:-$root/../shared/data}")
export corpus
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Without its records, Kiln bakes every job anew.
forget="find . -name .kiln -prune -exec rm -r {} +"

# cpu_ms RUNS COMMAND: the whole process's mean user and system time. No shell reads the command.
cpu_ms() {
  hyperfine --shell=none --warmup $(($1 > 1)) --runs "$1" --command-name timed --prepare "$forget" \
    --export-csv times.csv "$2" >hyperfine.log 2>&1 || { cat hyperfine.log >&2; exit 1; }
  awk -F, 'NR == 2 { printf "%.1f", ($5 + $6) * 1000 }' times.csv
}

# wall_ms RUNS PREPARE COMMAND: the median.
wall_ms() {
  hyperfine --shell=none --runs "$1" --prepare "$2" --command-name timed --export-csv times.csv "$3" \
    >hyperfine.log 2>&1 || { cat hyperfine.log >&2; exit 1; }
  awk -F, 'NR == 2 { printf "%.0f", $4 * 1000 }' times.csv
}

# peak_mb COMMAND...: the most memory that the process held.
peak_mb() {
  $forget
  env time --format %M --output peak.txt "$@" >/dev/null
  awk '{ printf "%.0f", $1 / 1024 }' peak.txt
}

least() {
  printf '%s\n' "$@" | sort -g | sed -n 1p
}

median() {
  printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

# heading TEXT: starts a table.
heading() {
  printf '\n%-52s %10s %10s %7s %7s\n' "$1" Kiln against ratio target
}

# row LABEL KILN OTHER TARGET: one comparison. The target is the highest ratio allowed, such as 1/5.
row() {
  awk -v label="$1" -v kiln="$2" -v other="$3" -v target="$4" 'BEGIN {
    most = split(target, part, "/") == 2 ? part[1] / part[2] : target
    printf "%-52s %10s %10s %7.3f %7s  %s\n", label, kiln, other, kiln / other, target,
           kiln / other <= most ? "met" : "MISSED"
  }'
}
