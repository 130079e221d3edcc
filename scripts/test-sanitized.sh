#!/usr/bin/env bash
# Builds with clang, AddressSanitizer and UBSan in build/sanitize, and runs every test there.
# Arguments go to CTest: `scripts/test-sanitized.sh -R mips`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/setup.sh test sanitize
cmake --preset sanitize --log-level=WARNING
cmake --build --preset sanitize
ctest --preset sanitize --parallel "$(nproc)" "$@"
