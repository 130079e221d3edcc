#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/models/read_model.hpp"
#include "kiln/formats/palettes/palette_file.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::inspect_tool {
namespace {

std::span<const std::string_view> known_extensions() {
  static const std::vector<std::string_view> extensions = [] {
    std::vector<std::string_view> all;
    for (const auto group :
         {image_extensions(), bsp::map_extensions(), model_extensions(), archive_extensions()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return extensions;
}

/// Empty for a map or a model, which has more to it than the files that it holds.
std::optional<ArchiveListing> as_archive(Bake& bake) {
  const Path& path = bake.input();
  const std::optional<Bytes> start = read_start(path, 8);
  if (!start || bsp::is_map(*start) || is_model(path, *start) || !list_archive(path))
    return std::nullopt;
  bake.files.note_listing(path);
  return list_archive(path);
}

void inspect(Bake& bake) {
  // Only its directory is read, since a pack may be larger than memory.
  if (const std::optional<ArchiveListing> listing = as_archive(bake)) {
    return inspect_archive(bake, *listing);
  }
  const Bytes bytes = bake.files.read(bake.input());
  if (bsp::is_map(bytes) || extension_of(bake.input()) == "bsp") {
    inspect_map(bake, bytes);
  } else if (is_model(bake.input(), bytes)) {
    inspect_model(bake, bytes);
  } else if (looks_like_palette(bytes)) {
    inspect_palette(bake, bytes);
  } else if (!inspect_document(bake, bytes)) {
    inspect_image(bake, bytes);
  }

  bake.stats["bytes"] = bytes.size();
}

}  // namespace

Recipe recipe() {
  return {.name = "inspect",
          .summary = "Say what a file is and what it holds",
          .examples = {"wall.png", "textures --json", "wall.png --preview look.png",
                       "pak0.pk3 pak0.pk3/maps"},
          .input_extensions = known_extensions(),
          .output = Recipe::Output::none,
          .options = {&color_table_option},
          .bake = inspect,
          .helpers = {thumbnail_recipe()}};
}

}  // namespace kiln::inspect_tool
