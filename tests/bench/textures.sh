#!/usr/bin/env bash
# The texture tools against the faster of oiiotool and ImageMagick, doing the same work.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ -d $corpus/textures/pairs ]]; then
  albedos=("$corpus"/textures/pairs/{crate1a,floor05,grate1,panels01a}_d.png)
  sources=real
else
  kiln-generate albedo 512 made.png
  albedos=(made.png made.png made.png made.png)
  sources=generated
fi
cp "${albedos[1]}" 512.png
# Each quarter of the mosaic is turned or mirrored, so that deflate finds no repeats.
convert \( "${albedos[@]:0:2}" +append \) \( "${albedos[@]:2:2}" +append \) -append PNG24:1024.png
convert \( 1024.png \( 1024.png -rotate 90 \) +append \) \
  \( \( 1024.png -flop \) \( 1024.png -transpose \) +append \) -append PNG24:2048.png
mkdir small kiln oiio magick
convert 2048.png -crop 1280x1280+0+0 +repage -crop 128x128 +repage PNG24:small/%03d.png

oiio_specular="--maxchan --mulc 0.3 --subc 0.05 --clamp:min=0 -d uint8"
magick_specular="-grayscale Brightness -function Polynomial 0.3,-0.05 -depth 8"

# compare LABEL TARGET FILE...: the specular maps of these PNGs, as PNGs, in one process.
compare() {
  local label=$1 target=$2 oiio_jobs="" file
  shift 2
  for file in "$@"; do
    oiio_jobs+=" $file $oiio_specular -o oiio/$(basename "$file") --pop"
  done
  rm -f kiln/* oiio/* magick/*
  local kiln oiio magick faster
  kiln=$(cpu_ms 10 "kiln-specular $* -o kiln --to png")
  oiio=$(cpu_ms 3 "oiiotool $oiio_jobs")
  magick=$(cpu_ms 3 "mogrify -path magick $magick_specular $*")
  faster=magick
  [[ $(least "$oiio" "$magick") == "$magick" ]] || faster=oiio
  row "$label, CPU ms against $faster" "$kiln" "${!faster}" "$target"
  row "$label, PNG bytes against $faster" "$(cat kiln/* | wc -c)" "$(cat $faster/* | wc -c)" 1
}

heading "kiln-specular, $sources textures"
compare "one 512 px PNG" 1/2 512.png
compare "one 2048 px PNG" 1/5 2048.png
compare "100 PNGs of 128 px" 1/3 small/*.png
row "--help, CPU ms against convert -version" "$(cpu_ms 30 "kiln-specular --help")" "$(cpu_ms 30 "convert -version")" 3

heading "kiln-texture, 2048 px PNG"
row "BC1 DDS with mips, CPU ms against magick" "$(cpu_ms 5 "kiln-texture 2048.png -o k.dds --format bc1")" \
  "$(cpu_ms 3 "convert 2048.png -define dds:compression=dxt1 m.dds")" 1

heading "Peak MB against 6 x decoded + 50, at 4096 px"
convert 2048.png -resize 200% -quality 11 PNG24:rgb.png
convert rgb.png -grayscale Brightness -quality 11 gray.png
kiln-generate normals 4096 normals.tga
# memory CHANNELS ARGUMENTS...
memory() {
  local channels=$1
  shift
  row "$*" "$(peak_mb kiln "$@" -q)" $((6 * 16 * channels + 50)) 1
}
memory 3 texture rgb.png -o o.ktx2 --zstd
memory 3 texture rgb.png -o o.dds --format rgba32f
memory 1 texture gray.png -o o.ktx2
memory 1 texture gray.png -o o.png
memory 1 texture gray.png -o o.exr
memory 3 texture rgb.png -o o.webp
memory 1 texture gray.png -o o.webp
memory 3 specular rgb.png -o o.ktx2 --albedo-out d.dds
memory 4 normal normals.tga -o o.dds --roughness-out r.dds
