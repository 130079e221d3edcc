#!/usr/bin/env bash
# Ten times the work against once, where planning could grow faster than the job; and an idle build
# beside Ninja's.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Each make_NAME COUNT fills the current folder.
make_chains() {
  kiln-tiles 1 8 in
  cp in/*/*.tga a.tga
  seq "$1" | awk 'BEGIN { print "{\"version\": 1, \"jobs\": [" } END { print "]}" } {
    print "{\"tool\": \"specular\", \"inputs\": \"a.tga\", \"output\": \"s/" $1 "/a.png\"},"
    print "{\"tool\": \"texture\", \"inputs\": \"{out}/s/" $1 "/*.png\"},"
  }' >kiln.json
}

make_masks() {
  kiln-tiles 1 8 tile
  local picture=(tile/*/*.tga) i
  echo '{"version": 1, "zones": [{"name": "z", "colors": [{"id": "x", "color": "#b03020"}]}]}' >palette.json
  mkdir in masks
  (cd masks && seq "$1" | xargs mkdir)
  for ((i = 1; i <= $1; ++i)); do
    ln "${picture[0]}" "in/$i.tga"
    ln "${picture[0]}" "masks/$i/${i}_z.tga"
  done
}

# A map of Quake looks for a .lit file beside it, in any letter case.
make_maps() {
  kiln-generate quake-map 1 room.bsp
  mkdir maps
  local i
  for ((i = 1; i <= $1; ++i)); do ln room.bsp "maps/$i.bsp"; done
}

# Open squares in a row, which share no border.
make_models() {
  mkdir models
  seq "$1" | awk '{
    file = "models/" $1 ".obj"; x = 3 * $1
    printf "v %d 0 0\nv %d 0 0\nv %d 1 0\nv %d 1 0\nf 1 2 3\nf 1 3 4\n", x, x + 1, x + 1, x >file
    close(file)
  }'
}

# grows NAME SMALL LABEL COMMAND: the time and memory of ten times SMALL, against those of SMALL.
grows() {
  local count times=() peaks=()
  for count in "$2" $(($2 * 10)); do
    mkdir "$work/$1-$count"
    cd "$work/$1-$count"
    "make_$1" "$count"
    times+=("$(cpu_ms 3 "$4")")
    # shellcheck disable=SC2086 # The command is a list of words.
    peaks+=("$(peak_mb $4)")
  done
  row "$3 (ms)" "${times[1]}" "${times[0]}" 14
  row "  its memory (MB)" "${peaks[1]}" "${peaks[0]}" 14
}

heading "scaling: ten times the size"
grows chains 100 "planning 1,000 pairs of chained entries" "kiln-build --dry-run -q"
grows masks 300 "recolor --masks with 3,000 folders" \
  "kiln-recolor in -o out --palette palette.json --masks masks -q"
grows maps 300 "lightmap of 3,000 maps in one folder" "kiln-lightmap maps -o out -q"
forget="rm -rf out"
cd "$work/maps-300"
small=$(cpu_ms 3 "kiln-pack maps -o out -q")
cd "$work/maps-3000"
row "pack of those maps (ms)" "$(cpu_ms 3 "kiln-pack maps -o out -q")" "$small" 14
grows models 100 "mrm of 1,000 unrelated models" "kiln-mrm models -o out -q"
kiln-mrm models -o out -q
sed -i 's/ 1 0$/ 2 0/' models/500.obj
row "  jobs baked after an edit to one" "$(kiln-mrm models -o out -q --json | grep -c '"baked"')" 1 1

heading "scaling: nothing to do in 10,000 jobs, against Ninja (ms)"
mkdir "$work/idle"
cd "$work/idle"
kiln-tiles 10000 8 in
echo '{"version": 1, "jobs": [{"tool": "texture", "inputs": ["in/**/*.tga"]}]}' >kiln.json
# shellcheck disable=SC2016 # The variables are Ninja's.
{
  echo 'rule copy
  command = cp $in $out'
  find in -name '*.tga' | awk '{ print "build copied/" $0 ": copy " $0 }'
} >build.ninja
ninja >/dev/null
kiln-build -q
forget=true
ours=() theirs=()
for _ in {1..5}; do
  ours+=("$(cpu_ms 5 "kiln-build -q")")
  theirs+=("$(cpu_ms 5 ninja)")
done
row "with the default cache" "$(median "${ours[@]}")" "$(median "${theirs[@]}")" 2
