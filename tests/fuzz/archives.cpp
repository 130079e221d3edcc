#include "kiln/tests/samples/archives.hpp"
#include "kiln/formats/archives/readers.hpp"
#include "kiln/tests/fuzz/targets.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/samples/meshes.hpp"

namespace kiln::fuzz {
namespace {

using archives::Region;
using samples::ZipVariant;

/// Reads the directory, and the start of each entry. The second file is any part of a VPK.
std::function<void(ByteView)> reading_with(archives::Reader reader) {
  return [reader](ByteView input) {
    const FilePair pair(input);
    const auto archive = reader(
        {Region(pair.first), "a_dir.vpk", [&](const std::string&) { return Region(pair.second); }});
    archive->list("");
    for (const ArchiveEntry& listed : archive->listing().entries) {
      const archives::Packed packed = archive->packed(*archive->find(listed.name));
      packed.read(std::min<uint64_t>(packed.size, 1 << 16));
    }
  };
}

Bytes texture() { return samples::mip_texture("wall", 8, Bytes(64, 7)); }

samples::Members members() {
  return {{"maps/a.txt", "to and fro, to and fro"}, {"caf\xE9.txt", ""}, {"wall.mip", texture()}};
}

Seeds zips() {
  Seeds seeds;
  for (const ZipVariant& variant :
       std::initializer_list<ZipVariant>{{.method = ZipVariant::stored, .comment = "a comment"},
                                         {.method = ZipVariant::bzip2, .from_dos = true},
                                         {.method = ZipVariant::lzma},
                                         {.zip64 = true},
                                         {.is_streamed = true}}) {
    seeds.push_back(zip_archive(members(), variant));
  }
  return seeds;
}

Seeds vpks() {
  const samples::Members split = vpk_files("a", members(), {.parts = 1, .preload = 4});
  return {vpk_files("a", members(), {.version = 1})[0].bytes,
          FilePair::join(split[0].bytes, split[1].bytes)};
}

samples::MapScene one_face() {
  samples::MapScene scene = samples::test_room();
  scene.faces.resize(1);
  return scene;
}

Seeds maps_with_textures() {
  return {samples::with_textures(quake_map(one_face(), samples::QuakeVariant::quake),
                                 {texture(), {}, texture()})};
}

Seeds maps_with_files() {
  return {samples::with_embedded_zip(source_map(one_face()), zip_archive(members()))};
}

}  // namespace

Targets archive_targets() {
  return {
      {"zip", reading_with(archives::read_zip), zips},
      {"pak", reading_with(archives::read_pak), [] { return Seeds{pak_archive(members())}; }},
      {"wad", reading_with(archives::read_wad),
       [] { return Seeds{wad_archive(members(), 2), wad_archive(members(), 3)}; }},
      {"vpk", reading_with(archives::read_vpk), vpks},
      {"bzip2", reading_with(archives::read_bzip2),
       [] { return Seeds{samples::pack_bzip2(texture())}; }},
      {"map-textures", reading_with(archives::read_map_textures), maps_with_textures},
      {"map-files", reading_with(archives::read_map_files), maps_with_files},
      {"glb-images", reading_with(archives::read_glb_images),
       [] { return Seeds{samples::glb_of(samples::character(200))}; }},
  };
}

}  // namespace kiln::fuzz
