#!/usr/bin/env bash
# kiln-mrm and kiln-crowd against their budgets, and against meshoptimizer's gltfpack.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

kiln-generate character 5000 character.glb
kiln-generate wreath 1000000 million.glb
if [[ -f $corpus/models/stanford-bunny.obj ]]; then
  scan=bunny.obj
  cp "$corpus/models/stanford-bunny.obj" $scan
else
  scan=wreath.glb
  kiln-generate wreath 69451 $scan
fi

# gltfpack makes one plain level in a run, with no geomorphs, poses or measured error.
cat >levels.sh <<'END'
for tenths in 9 8 7 6 5 4 3 2 1; do gltfpack -i "$1" -o packed.glb -noq -si "0.$tenths"; done
END

# They take turns, since the machine's speed drifts.
both=() single=() peer=() wall_two=() wall_one=()
for _ in {1..9}; do
  both+=("$(cpu_ms 1 "kiln-mrm $scan -o out.glb")")
  single+=("$(cpu_ms 1 "taskset -c 0 kiln-mrm $scan -o out.glb")")
  peer+=("$(cpu_ms 1 "sh levels.sh $scan")")
  wall_two+=("$(wall_ms 1 "$forget" "taskset -c 0,1 kiln-mrm $scan -o out.glb")")
  wall_one+=("$(wall_ms 1 "$forget" "taskset -c 0 kiln-mrm $scan -o out.glb")")
done
scanned=$(median "${both[@]}")
character=$(cpu_ms 5 "kiln-mrm character.glb -o out.glb")

heading "Meshes, ten levels"
row "5,000-triangle character, CPU ms against its budget" "$character" 500 1
row "$scan, CPU ms against its budget" "$scanned" 1500 1
row "$scan, CPU ms against 9 runs of gltfpack" "$scanned" "$(median "${peer[@]}")" 1
row "  the same on one core" "$(median "${single[@]}")" "$(median "${peer[@]}")" 1
row "$scan, wall ms on two cores against one" "$(median "${wall_two[@]}")" "$(median "${wall_one[@]}")" 1/1.6
row "A million triangles, CPU ms against their budget" "$(cpu_ms 1 "kiln-mrm million.glb -o out.glb")" 8000 1
row "A million triangles, peak MB against their budget" "$(peak_mb kiln-mrm million.glb -o out.glb)" 2000 1
row "Shared budget, CPU ms against per-part" "$(cpu_ms 5 "kiln-mrm character.glb -o out.glb --budget shared")" "$character" 1.5
read -r last first < <(kiln-posing)
row "Posing the last level, microseconds against level 0" "$last" "$first" 1/4

# fan SIDES cone|book: an OBJ of a closed cone, or of faces that all share one edge.
fan() {
  awk -v n="$1" -v faces="$2" 'BEGIN {
    OFMT = "%.9g"
    print "v 0 1 0\nv 0 0 0"
    for (i = 0; i < n; ++i) print "v", cos(6.2831853 * i / n), (faces == "book") / 2, sin(6.2831853 * i / n)
    for (i = 0; i < n; ++i) {
      a = 3 + i; b = 3 + (i + 1) % n
      if (faces == "book") print "f 1 2", a; else print "f 1", b, a "\nf 2", a, b
    }
  }'
}
fan 20000 cone >cone.obj
fan 300 book >book.obj
kiln-generate wreath 40000 large.glb
kiln-generate wreath 300 small.glb
heading "Hubs, CPU ms against a regular mesh of as many triangles"
row "A cone of 20,000 segments" "$(cpu_ms 1 "kiln-mrm cone.obj -o out.glb")" "$(cpu_ms 2 "kiln-mrm large.glb -o out.glb")" 3
row "300 faces on one edge" "$(cpu_ms 5 "kiln-mrm book.obj -o out.glb")" "$(cpu_ms 5 "kiln-mrm small.glb -o out.glb")" 3
fan 6400 book >thin.obj
fan 64000 book >thick.obj
row "64,000 faces on one edge, against 6,400" "$(cpu_ms 2 "kiln-mrm thick.obj -o out.glb")" "$(cpu_ms 5 "kiln-mrm thin.obj -o out.glb")" 12

heading "Far crowds"
row "5,000-triangle character, CPU ms against its budget" "$(cpu_ms 5 "kiln-crowd character.glb -o out.glb")" 2000 1
kiln-generate character 50000 detailed.glb
row "50,000-triangle character, CPU ms against its budget" "$(cpu_ms 3 "kiln-crowd detailed.glb -o out.glb")" 2000 1
