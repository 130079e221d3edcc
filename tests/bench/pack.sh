#!/usr/bin/env bash
# kiln-pack against unzip and a loop of ImageMagick that make the same specular maps.
# KILN_BENCH_PACK names a real pk3 to use in place of the generated one.
# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ -n ${KILN_BENCH_PACK:-} ]]; then
  cp "$KILN_BENCH_PACK" pack.pk3
else
  # Of the sizes and formats of an old game, and each different, so that no cache can help.
  mkdir -p source/textures
  kiln-generate albedo 512 brick.png
  for i in $(seq 60); do
    extension=$([[ $((i % 2)) == 0 ]] && echo tga || echo jpg)
    convert brick.png -resize $((128 << (i % 3))) -seed "$i" -attenuate 0.3 +noise Gaussian \
      "source/textures/wall$i.$extension"
  done
  kiln-addon source -o pack.pk3 --root source -q
fi

# The loop is told which images get a map, and so is spared the scripts.
kiln-pack pack.pk3 --target ioq3 --rule '*=1' --emit-manifest plan.json -q
sed -n 's/.*"tool":"specular","inputs":\["pack.pk3\/\([^"]*\)".*/\1/p' plan.json >albedos.txt

cat >peer.sh <<'END'
rm -rf unpacked && unzip -q pack.pk3 -d unpacked && cd unpacked
while read -r name; do
  convert "$name" -auto-orient -alpha off -separate -evaluate-sequence max -function polynomial 0.3,-0.05 -clamp \
    -evaluate add 4% -alpha set -channel A -evaluate set 50% +channel -depth 8 "${name%.*}_s.png"
done <../albedos.txt
END
echo "rm -rf out && kiln-pack pack.pk3 --target ioq3 --rule '*=1' -o out -q" >kiln.sh

heading "An add-on of $(wc -l <albedos.txt) specular maps, CPU ms, against ImageMagick"
row "first run" "$(cpu_ms 3 'bash -e kiln.sh')" "$(cpu_ms 1 'bash -e peer.sh')" 1/3

first=$(sed -n '1s/\.[^.]*$/_s.png/p' albedos.txt)
unzip -p out/pack-kiln.pk3 "$first" >ours.png
heading "The same maps? Largest difference in the first, in 8-bit steps"
row "$first" "$(convert ours.png "unpacked/$first" -alpha off -compose difference -composite \
  -format '%[fx:round(255 * maxima)]' info:)" 1 1
