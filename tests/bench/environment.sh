#!/usr/bin/env bash
# kiln-env and kiln-brdf against Filament's cmgen, and the memory that an 8k source takes.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ -d $corpus/environments ]]; then
  cp "$corpus/environments/rooitou_park_1k.hdr" sun.hdr
  cp "$corpus/environments/st_fagans_interior_1k.hdr" interior.hdr
  sources=real
else
  kiln-generate sky 1024 sun.hdr
  kiln-generate studio 1024 interior.hdr
  sources=generated
fi

# Both make the same five levels, from 256 to 16 px, with the same roughness in each.
heading "kiln-env, $sources 1k HDR to cmgen's cube, CPU ms"
for name in sun interior; do
  cmgen=$(cpu_ms 1 "cmgen -q -s 256 -f exr --ibl-ld=peer $name.hdr")
  kiln=$(cpu_ms 10 "kiln-env $name.hdr -o out.ktx2 --curve filament --levels 5")
  row "$name, against cmgen" "$kiln" "$cmgen" 1/70
done

heading "kiln-brdf, CPU ms"
row "128 px, against cmgen" "$(cpu_ms 10 "kiln-brdf -o table.ktx2")" \
  "$(cpu_ms 3 "cmgen -q -s 128 --ibl-dfg=table.exr")" 1/5

heading "kiln-env from 8192 x 4096, peak MB against 1500"
kiln-generate sky 8192 8k.hdr
for size in 256 1024; do
  row "to a $size cube" "$(peak_mb kiln-env 8k.hdr -o out.ktx2 --size $size -q)" 1500 1
done
