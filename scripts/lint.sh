#!/usr/bin/env bash
# Runs clang-format, shellcheck and clang-tidy on all code and tests, or on the files given.
# With --format it only rewrites the files in the project's style.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"

format_only=false
if [[ ${1-} == --format ]]; then
  format_only=true
  shift
fi
scripts/setup.sh test lint

files=("$@")
if ((${#files[@]} == 0)); then
  mapfile -t files < <(find .ci formats lib pipelines scripts tests tools -type f | sort)
fi

# each PATTERN COMMAND...: runs the command, on all cores, for every file whose name matches.
each() {
  local pattern=$1
  shift
  printf '%s\n' "${files[@]}" | { grep -E "$pattern" || true; } | xargs -r -d '\n' -P "$(nproc)" "$@"
}

if $format_only; then
  each '\.[ch]pp$' clang-format-19 -i
  exit
fi
each '\.[ch]pp$' clang-format-19 --dry-run --Werror
each '\.sh$|^\.ci/run$' shellcheck --external-sources
# Each source is checked alone, which also finds an include that only its unit supplies.
cmake --preset dev --log-level=WARNING >/dev/null
# A kernel's text is the same for every Highway target, so one pass over it is enough.
# Catch2 uses __COUNTER__, which clang counts as an extension, and libstdc++ 12 sorts with a
# function that it has deprecated.
each '\.cpp$' -n 1 clang-tidy-22 -p build/dev --quiet --extra-arg=-DHWY_COMPILE_ONLY_STATIC \
  --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-c2y-extensions \
  --extra-arg=-Wno-deprecated-declarations \
  2> >(grep -v 'warnings\? generated' >&2)
echo "Lint passed."
