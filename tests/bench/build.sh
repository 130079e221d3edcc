#!/usr/bin/env bash
# What kiln-build costs beyond its bakes. Times here are wall time.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# make_project FOLDER COUNT SIDE: so many pictures that all differ, a hundred to a folder.
make_project() {
  kiln-tiles "$2" "$3" "$1/in"
  echo '{"version": 1, "jobs": [{"tool": "texture", "inputs": ["in/**/*.tga"]}]}' >"$1/kiln.json"
}

# afresh FOLDER. Outputs are moved aside, since ext4 is slow to reuse inodes that were just freed.
# Sources are read, so that no run finds them dropped from the page cache while another does not.
cat >afresh <<'END'
#!/bin/sh
[ ! -d "$1/baked" ] || mv "$1/baked" "$(mktemp -d -p .)"
sync
find "$1/in" -type f -exec cat {} + >/dev/null
END
chmod +x afresh

make_project small 10000 8
make_project large 100000 8
make_project usual 10000 64

heading "build: 10,000 jobs of 8 px (ms)"
clean=$(wall_ms 3 "./afresh small" "taskset -c 0 kiln-build small -q")
bare=$(wall_ms 3 "./afresh small" "taskset -c 0 kiln-bare-bakes small/in small/baked")
row "one core, beyond the bare bakes, against 1 ms each" $((clean - bare)) 10000 1
mv small/baked bare
kiln-build small -q
row "nothing to do, against 0.5 s" "$(wall_ms 10 true "kiln-build small -q")" 500 1

# await TEXT: reads the watch's messages up to one that has the text.
await() {
  local line=
  until [[ $line == *"$1"* ]]; do read -r -t 60 -u "${WATCH[0]}" line; done
}

# The CPU time of the watch itself, in microseconds.
watch_cpu() {
  echo $(($(cut -d ' ' -f 1 "/proc/$WATCH_PID/schedstat") / 1000))
}

heading "build --watch: one edit among 10,000 jobs (ms)"
coproc WATCH { exec kiln-build small --watch --explain 2>&1; }
await "waiting for changes"
baked=() cpu=()
for tile in 0/0 11/1111 22/2222 33/3333 44/4444 55/5555 66/6666 88/8888 99/9999; do
  sleep 0.5
  before=$(watch_cpu)
  start=${EPOCHREALTIME/./}
  printf new | dd of="small/in/$tile.tga" bs=1 seek=100 conv=notrunc status=none
  await "baked small/baked/in/$tile.ktx2"
  baked+=($(((${EPOCHREALTIME/./} - start) / 1000)))
  await "waiting for changes"
  cpu+=($((($(watch_cpu) - before) / 1000)))
done
row "from the save to its output, against 0.3 s" "$(median "${baked[@]}")" 300 1
row "CPU time until it sleeps again, against 0.5 s" "$(median "${cpu[@]}")" 500 1
sleep 0.5
before=$(watch_cpu)
sleep 2
row "CPU time in 2 s without a change, against 1 ms" $((($(watch_cpu) - before) / 1000)) 1 1
kill "$WATCH_PID"

heading "build: 100,000 jobs against 10,000"
idle=$(wall_ms 3 true "kiln-build small -q")
clean=$(wall_ms 3 "./afresh small" "kiln-build small -q")
row "clean (ms)" "$(wall_ms 1 "./afresh large" "kiln-build large -q")" "$clean" 12
row "nothing to do (ms)" "$(wall_ms 3 true "kiln-build large -q")" "$idle" 12
mv large/baked large/old
kiln-build large -q --json >report.json &
most=0
while kill -0 $! 2>/dev/null; do
  # Proportional shares, since workers share most pages with their parent.
  now=$(for process in $! $(pgrep -P $!); do cat "/proc/$process/smaps_rollup" 2>/dev/null || true; done |
    awk '/^Pss:/ { sum += $2 } END { printf "%.0f", sum / 1024 }')
  ((now < most)) || most=$now
  sleep 0.2
done
row "all processes, with --json, against 1 GB (MB)" "$most" 1000 1

# side-by-side FOLDER: two processes that share nothing, which shows what a second core can give here.
cat >side-by-side <<'END'
#!/bin/sh
kiln-bare-bakes "$1/in" "$1/baked/first" &
kiln-bare-bakes "$1/in" "$1/baked/second" && wait $!
END
chmod +x side-by-side

# core_row LABEL FOLDER COMMAND: medians of five. The two take turns, since the machine's speed drifts.
core_row() {
  local two=() one=()
  for _ in {1..5}; do
    two+=("$(wall_ms 1 "./afresh $2" "taskset -c 0,1 $3")")
    one+=("$(wall_ms 1 "./afresh $2" "taskset -c 0 $3")")
  done
  row "$1" "$(median "${two[@]}")" "$(median "${one[@]}")" 1/1.7
}

heading "build: two cores against one (ms)"
for project in small:8 usual:64; do
  folder=${project%:*}
  core_row "10,000 jobs of ${project#*:} px" "$folder" "kiln-build $folder -q"
  core_row "  as a control, their bare bakes in two processes" "$folder" "./side-by-side $folder"
done
