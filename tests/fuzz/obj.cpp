#include "kiln/formats/models/read_model.hpp"
#include "kiln/tests/fuzz/targets.hpp"

namespace kiln::fuzz {
namespace {

/// The second file is every library and every texture.
void parse_obj(ByteView input) {
  const FilePair pair(input);
  const PairSource source(pair, "a.obj");
  FileReader files(source);
  read_model(pair.first, "a.obj", files);
}

Seeds obj_files() {
  constexpr std::string_view obj = R"(mtllib "a b.mtl" c.mtl
o arrow
v 0 0 0 1 .5 0
v 2 0 0 1
v 2 1,0 0
v 1 +1 0 # The notch
v 1 2e0 \
  0
v 0 2 1.f
#MRGB ff102030ff405060
vt 0 0
vt 1 1 0
vn 0 0 1
vn -1.#IND nan 0
usemtl Material #1
s 1
f 1/1 2/2 3/1 4/2 5/1 6/2
g wing
s off
usemtl glass
f -1//1 -2//2 -3//1 -4//1
f 1/1/1 2/2/1 6
l 1 2
)";
  constexpr std::string_view mtl = R"(newmtl Material #1
Kd 1 0.5 0
Ns 20
map_Kd -s 2 2 1 -o .5 -clamp on -mm 0 2 "a b.png"
map_d a b.png
bump c.png -bm 2
newmtl glass
Tr 0.5
Tf 1 0 0
Pr 0.2
)";
  Bytes wide{0xFF, 0xFE};
  for (const uint8_t letter : obj) wide.insert(wide.end(), {letter, 0});
  return {FilePair::join(bytes_of(obj), bytes_of(mtl)), wide};
}

}  // namespace

Targets obj_targets() { return {{"obj", parse_obj, obj_files, true}}; }

}  // namespace kiln::fuzz
