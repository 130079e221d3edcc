#!/usr/bin/env bash
# The block encoders against the best open ones. Debian packages none of those, so their results come
# from the corpus, where they are recorded beside stb_dxt's BC1. That is timed here too, as the
# yardstick: a peer's speed is its recorded ratio to stb_dxt, times stb_dxt's speed in this run.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

records=$corpus/textures/codecs_peers.tsv

# recorded "FORMAT ENCODER SETTING": a peer's rows.
recorded() {
  awk -F'\t' -v peer="$1" '$1 " " $2 " " $3 == peer' "$records"
}

# recorded_speed PEER: its Mpixel/s.
recorded_speed() {
  recorded "$1" | awk -F'\t' '{ texels += $6 * $7; seconds += $12 } END { print texels / seconds / 1e6 }'
}

# measure FORMAT QUALITY PEER: kiln-codecs, on that peer's images.
measure() {
  local images
  mapfile -t images < <(recorded "$3" | cut -f5)
  kiln-codecs "$1" "$2" "${images[@]/#/$corpus/}"
}

# speed_row LABEL MPIXELS PEER TIMES: CPU nanoseconds for a texel, against the peer's.
speed_row() {
  local stb="bc1 stb_dxt highqual" yardstick
  yardstick=$(measure stb_dxt default "$stb")
  row "$1, ns against ${3#* }" "$(awk "BEGIN { printf \"%.1f\", 1000 / $2 }")" \
    "$(awk "BEGIN { printf \"%.1f\", 1000 / $(recorded_speed "$3") * $(recorded_speed "$stb") / $yardstick }")" "1/$4"
}

# loss_row LABEL PEER MARGIN LOSS...: the mean PSNR, which must be the peer's plus MARGIN; or the
# mean log-RMSE, which may be MARGIN times the peer's.
loss_row() {
  recorded "$2" | awk -F'\t' -v label="$1" -v peer="${2#* }" -v margin="$3" -v losses="${*:4}" '
    BEGIN { split(losses, loss, " ") }
    { kiln += loss[NR]; other += $9; in_stops = $8 == "log_rmse" }
    NR == 1 || loss[NR] - $9 < worst { worst = loss[NR] - $9 }
    END {
      kiln /= NR; other /= NR
      if (in_stops) {
        printf "%-52s %10.4f %10.4f %7.3f %7s  %s\n", label ", stops against " peer, kiln, other,
               kiln / other, margin, kiln / other <= margin ? "met" : "MISSED"
      } else {
        printf "%-52s %10.2f %10.2f %+7.2f %7s  %s; worst image %+.2f\n", label ", dB against " peer,
               kiln, other, kiln - other, margin, (kiln - other >= margin ? "met" : "MISSED"), worst
      }
    }'
}

# compare FORMAT QUALITY PEER MARGIN TIMES [SPEED_PEER]
compare() {
  local results
  read -ra results < <(measure "$1" "$2" "$3")
  loss_row "$1 $2" "$3" "$4" "${results[@]:1}"
  speed_row "$1 $2" "${results[0]}" "${6-$3}" "$5"
}

if [[ -f $records ]]; then
  heading "Block encoders on one core, against recorded peers"
  compare bc7 fast "bc7 bc7f default" +1.2 1.25
  compare bc7 default "bc7 bc7e slow" -0.1 6
  compare bc7 best "bc7 bc7e slowest" 0 8
  compare bc5 default "bc5 rgbcx hq" +0.7 40
  compare bc1 default "bc1 rgbcx 10" 0 10
  compare bc6h default "bc6h ispc basic" 1 4
  compare uastc default "uastc basisu 2" 0 25
  compare etc2 default "etc2 ispc slow" 0 10
  compare eac-rg default "eacrg etc2comp 40" -0.2 0.1 "eacrg etcpak default"
else
  echo "There is no $records, so the encoders are not compared with their peers."
fi

heading "Peak MB against 6 x decoded + 50, at 4096 px"
kiln-generate albedo 4096 rgb.tga
kiln-generate normals 4096 normals.tga
for options in "--format bc1" "--profile desktop --measure" "--profile web" "--format etc2" \
  "--format bc6h" "--profile desktop --max-size 4095"; do
  # shellcheck disable=SC2086
  row "texture $options" "$(peak_mb kiln-texture rgb.tga -o o.ktx2 -q $options)" $((6 * 48 + 50)) 1
done
for options in "--profile desktop" "--profile mobile --max-size 4095"; do
  # shellcheck disable=SC2086
  row "normal $options" \
    "$(peak_mb kiln-normal normals.tga -o o.ktx2 -q --alpha none --roughness-out r.ktx2 $options)" $((6 * 64 + 50)) 1
done
