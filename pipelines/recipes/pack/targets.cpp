#include "kiln/pipelines/recipes/pack/targets.hpp"

#include <array>

#include "kiln/formats/materials/daemon_script.hpp"

namespace kiln::pack {
namespace {

template <class... Words>
constexpr auto list(Words... words) {
  return std::array{std::string_view(words)...};
}

constexpr auto quake3_images = list("tga", "jpg", "jpeg", "png", "pcx", "bmp", "webp", "dds");
constexpr auto daemon_images = list("webp", "png", "tga", "jpg", "jpeg", "dds", "crn", "ktx");
constexpr auto darkplaces_images = list("tga", "png", "jpg", "pcx", "wal", "dds");
constexpr auto ioq3_images = list("png", "tga", "jpg", "jpeg", "pcx", "bmp", "dds");
constexpr auto daemon_normals = list("_n");
constexpr auto darkplaces_normals = list("_norm");
constexpr auto ioq3_normals = list("_n", "_nh");

constexpr auto targets = std::to_array<Target>({
    {.name = "modern", .image_order = {quake3_images}, .specular_suffix = "_s"},
    // The formula is that of a shader for Daemon. Its archives must have a version in their name.
    {.name = "daemon",
     .image_order = {.extensions = daemon_images, .goes_by_pack = true},
     .archive_ending = "_1.dpk",
     .specular_suffix = "_s",
     .normal_suffixes = daemon_normals,
     .has_directx_green = true,
     .needs_material_lines = true,
     .dialect = materials::Dialect::daemon,
     .loads_name = materials::is_daemon_path,
     .cutoff = 0.01},
    // Its games' own maps are much stronger than the guess. Alpha scales the exponent, from 32.
    {.name = "darkplaces",
     .image_order = {darkplaces_images, false},
     .name_ending = "-kiln-dp",
     .archive_ending = ".pk3",
     .specular_suffix = "_gloss",
     .normal_suffixes = darkplaces_normals,
     .dialect = materials::Dialect::darkplaces,
     .strength = 2,
     .gloss = 0.5F},
    // Without a map it assumes 0.04, so anything weaker darkens. Without alpha it draws a mirror.
    {.name = "ioq3",
     .image_order = {ioq3_images},
     .archive_ending = ".pk3",
     .specular_suffix = "_s",
     .normal_suffixes = ioq3_normals,
     .has_directx_green = true,
     .dialect = materials::Dialect::quake3,
     .floor = 0.04,
     .gloss = 0.5F},
    {.name = "gltf", .image_order = {quake3_images}, .makes_scenes = true},
});

}  // namespace

std::span<const Target> all_targets() { return targets; }

}  // namespace kiln::pack
