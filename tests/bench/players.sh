#!/usr/bin/env bash
# The three.js players in Chromium, with 300 characters of 5,000 triangles.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ ! -d $root/tests/clients/node_modules ]]; then
  echo "Skipped the players: scripts/test-clients.sh installs what they need." >&2
  exit
fi

kiln-generate character 5000 character.glb
kiln-mrm -q character.glb -o near.glb
kiln-crowd -q character.glb -o far.glb
figures=$(node "$root/tests/clients/throng.js" near.glb far.glb)
read -r player submitted unaided cpu crowded <<<"$figures"

heading "300 characters, ms of JavaScript each in a frame"
row "The GPU player against its budget" "$player" 0.02 1
row "The GPU player against the CPU player" "$player" "$cpu" 1
row "With its four draw calls, against the budget" "$submitted" 0.02 1
row "With them, against three.js with no player" "$submitted" "$unaided" 2
row "The crowd with its draw call, against the budget" "$crowded" 0.02 1
