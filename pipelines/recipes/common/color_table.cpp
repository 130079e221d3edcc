#include "kiln/pipelines/recipes/common/color_table.hpp"

namespace kiln {
namespace {

using Game = IndexedImage::Game;

/// Enough to get from "pak1.pak/textures/mod/set/a.wal" to the folder of the packs.
constexpr int folders_searched = 5;

ColorTable decode_table_file(const Path& path, ByteView bytes) {
  return concerning(path.string(), [&] { return decode_color_table(bytes); });
}

std::vector<Path> places_to_look(const Path& texture, Game game) {
  std::vector<Path> places;
  Path folder = texture.parent_path();
  // Many a WAD has them as a lump.
  if (game == Game::quake) places.push_back(folder / "palette.lmp");
  for (int i = 0; i < folders_searched; ++i) {
    places.push_back(folder / color_table_name(game));
    places.push_back(folder / "pak0.pak" / color_table_name(game));
    folder = (folder / "..").lexically_normal();
  }
  return places;
}

}  // namespace

const Option<Path> color_table_option = input_option(
    "color-table",
    "The colours of Quake and Quake 2 textures, as palette.lmp or colormap.pcx. By default they "
    "are looked for around the texture.");

std::string_view color_table_name(Game game) {
  return game == Game::quake2 ? "pics/colormap.pcx" : "gfx/palette.lmp";
}

std::optional<ColorTable> find_colors(Bake& bake, const Path& path, const IndexedImage& image) {
  if (image.colors) return image.colors;
  if (const std::optional<Path> given = bake.options.find(color_table_option)) {
    return decode_table_file(*given, bake.files.read(*given));
  }
  for (const Path& place : places_to_look(path, image.game)) {
    if (const std::optional<Bytes> bytes = bake.files.read_if_present(tidy_path(place))) {
      return decode_table_file(place, *bytes);
    }
  }
  return std::nullopt;
}

ColorTable require_colors(Bake& bake, const Path& path, const IndexedImage& image) {
  if (const std::optional<ColorTable> colors = find_colors(bake, path, image)) return *colors;
  fail(ErrorKind::io, "it needs the game's {}, which is not near it; name it with --color-table",
       color_table_name(image.game));
}

}  // namespace kiln
