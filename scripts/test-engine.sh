#!/usr/bin/env bash
# Holds the ioq3 add-on to a real engine: Debian's ioquake3 with OpenArena, on a software renderer and
# without a network. It must load the add-on's files, change the picture, and keep its brightness.
# `scripts/test-engine.sh FOLDER` keeps the screenshots and logs there. Not part of CI.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$root/scripts/setup.sh" engine
ninja -C "$root/build" commands >&2

game=/usr/lib/openarena
map=oa_dm1
views=("1128 1424 72 225" "280 1416 -120 180" "-656 976 24 90")
darkest=-1
brightest=5

if (($# > 0)); then
  work=$(realpath -m "$1")
else
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
fi
mkdir -p "$work"/{stock,add-on}/baseoa
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# play HOME: takes a screenshot of each view, and lists the loaded images in HOME/log.txt.
play() {
  local view
  {
    printf '%s\n' "wait 30" "team spectator" "wait 20"
    for view in "${!views[@]}"; do
      printf '%s\n' "setviewpos ${views[view]}" "wait 40" "screenshot view$view" "wait 4"
    done
    printf '%s\n' imagelist quit
  } >"$1/baseoa/shot.cfg"

  local no_network=(unshare --net)
  ((EUID == 0)) || no_network+=(--map-root-user)
  LIBGL_ALWAYS_SOFTWARE=1 HOME=$work/$1 timeout 300 "${no_network[@]}" \
    xvfb-run --auto-servernum --server-args '-screen 0 800x600x24 -nolisten tcp' \
    /usr/lib/ioquake3/ioquake3 +set net_enabled 0 +set cl_motd 0 +set com_basegame baseoa \
    +set fs_basepath "$game" +set fs_homepath "$work/$1" +set cl_renderer opengl2 +set s_initsound 0 \
    +set r_mode 3 +set r_fullscreen 0 +set r_picmip 0 +set r_autoExposure 0 +set cg_draw2D 0 \
    +set cg_drawGun 0 +set con_notifytime -1 +set fixedtime 50 \
    +set activeAction "exec shot.cfg" +devmap "$map" >"$1/log.txt" 2>&1 ||
    fail "the engine stopped: $(tail -n 5 "$1/log.txt")"
}

# The map as the engine takes it: from the last pack that has it.
for pack in "$game"/baseoa/*.pk3; do
  unzip -oqj "$pack" "maps/$map.bsp" 2>/dev/null || true
done
"$root/build/bin/kiln-pack" "$map.bsp" --base "$game/baseoa" --target ioq3 -o baked -q
cp "baked/$map-kiln.pk3" add-on/baseoa/
play stock
play add-on

unzip -Z1 "baked/$map-kiln.pk3" | sed 's/\.png$//' >offered.txt
offered=$(wc -l <offered.txt)
loaded=$(grep -ciFf offered.txt add-on/log.txt || true)
echo "The engine loaded $loaded of the add-on's $offered files."
# It loads none for a surface that it draws without light.
((loaded * 10 >= offered * 9 && offered > 0)) || fail "too few were loaded"
! grep -qiFf offered.txt stock/log.txt || fail "the stock game already has some of them"

for view in "${!views[@]}"; do
  shots=({stock,add-on}"/baseoa/screenshots/view$view.tga")
  changed=$(compare -metric AE "${shots[@]}" null: 2>&1 || true)
  change=$(convert "${shots[@]}" -format '%[fx:mean] ' info: |
    awk '{ printf "%+.2f", ($2 / $1 - 1) * 100 }')
  echo "View $view: $changed of 307200 pixels differ, and mean brightness changed by $change%."
  ((changed > 30720)) || fail "the picture hardly changed"
  awk -v change="$change" -v least=$darkest -v most=$brightest \
    'BEGIN { exit !(change >= least && change <= most) }' ||
    fail "the brightness is outside $darkest% to +$brightest%"
done
echo "Passed."
