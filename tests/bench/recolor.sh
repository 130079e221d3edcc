#!/usr/bin/env bash
# kiln-recolor against one ImageMagick command that keeps its layers in memory.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ -f $corpus/recolor/wilber.png ]]; then
  cp "$corpus"/recolor/wilber.png "$corpus"/recolor/masks/wilber_{skin,user}.png .
  sources=real
else
  kiln-generate albedo 1024 wilber.png
  kiln-generate face 1024 wilber_skin.png
  kiln-generate mortar 1024 wilber_user.png
  sources=generated
fi

# palette SKINS USERS: so many colours for each zone.
palette() {
  local zone colors k
  printf '{"version": 1, "zones": ['
  for zone in "skin $1" "user $2"; do
    colors=""
    for ((k = 0; k < ${zone#* }; k++)); do
      colors+="{\"id\": \"$k\", \"hue\": $((k * 45 % 360)), \"luminosity\": $((k % 8 * 3 - 12)), \"contrast\": $((k % 8 * 2))},"
    done
    printf '{"name": "%s", "colors": [%s]},' "${zone% *}" "$colors"
  done
  printf ']}'
}
palette 8 8 >64.json
palette 8 80 >640.json

magick="convert -limit thread 1 wilber.png -write mpr:source +delete"
for zone in skin user; do
  magick+=" wilber_$zone.png -write mpr:$zone +delete"
done
for k in {0..7}; do
  magick+=" mpr:source -modulate $((90 + 3 * k)),$((80 + 5 * k)),$((12 + 25 * k))"
  magick+=" -brightness-contrast $((k - 4))x$((2 * k)) -write mpr:layer$k +delete"
done
for i in {0..7}; do
  magick+=" mpr:source mpr:layer$i mpr:skin -composite -write mpr:half +delete"
  for j in {0..7}; do
    magick+=" mpr:half mpr:layer$j mpr:user -composite -write magick/$i$j.png +delete"
  done
done
mkdir magick

heading "kiln-recolor, $sources 1024 px texture, two masks"
row "64 PNGs, CPU ms against magick" "$(cpu_ms 3 "kiln-recolor wilber.png --palette 64.json -o kiln --to png")" \
  "$(cpu_ms 1 "$magick xc: null:")" 1/10
row "64 PNGs, bytes against magick" "$(cat kiln/* | wc -c)" "$(cat magick/* | wc -c)" 1
row "Peak MB of 640 variants against 64" "$(peak_mb kiln-recolor wilber.png --palette 640.json -o many --to png)" \
  "$(peak_mb kiln-recolor wilber.png --palette 64.json -o kiln --to png)" 1.25
