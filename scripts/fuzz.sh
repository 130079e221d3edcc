#!/usr/bin/env bash
# scripts/fuzz.sh [SECONDS [TARGET...]] fuzzes each target in turn: by default all, for five minutes
# each. It fails if any finds something. See docs/fuzzing.md.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

seconds=${1-300}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: scripts/fuzz.sh [SECONDS [TARGET...]]" >&2
  exit 2
fi
scripts/setup.sh test sanitize
cmake --preset sanitize --log-level=WARNING >/dev/null
cmake --build --preset sanitize --target kiln-fuzz

fuzzer=build/sanitize/tests/kiln-fuzz
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
  mapfile -t targets < <(env -u KILN_FUZZ "$fuzzer")
fi

status=0
TIMEFORMAT='  %1U s of user time, %1S s of system time'
for target in "${targets[@]}"; do
  folder=build/sanitize/fuzz/$target
  mkdir -p "$folder/corpus"
  echo "$target"
  # An image at Kiln's size limit takes up to 4 GiB, and is no finding.
  if time KILN_FUZZ=$target KILN_FUZZ_SEEDS=$folder/corpus UBSAN_OPTIONS=print_stacktrace=1 \
    "$fuzzer" -max_total_time="$seconds" -timeout=60 -rss_limit_mb=6144 -malloc_limit_mb=4097 \
    -artifact_prefix="$folder/" "$folder/corpus" >"$folder/log" 2>&1; then
    tail -n 1 "$folder/log" | sed 's/^/  /'
  else
    echo "  FAILED: see $folder/log"
    status=1
  fi
done
exit "$status"
