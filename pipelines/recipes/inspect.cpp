#include "kiln/formats/palettes/palette_file.hpp"
#include "kiln/formats/read_texture.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

void inspect(Bake& bake) {
  const Bytes bytes = bake.files.read(bake.input());
  (looks_like_palette(bytes) ? inspect_palette : inspect_image)(bake, bytes);
  bake.stats["bytes"] = bytes.size();
}

}  // namespace

Recipe inspect_recipe() {
  return {.name = "inspect",
          .summary = "Say what a file is and what it holds",
          .examples = {"wall.png", "textures --json", "wall.png --preview look.png"},
          .input_extensions = image_extensions(),
          .output = Recipe::Output::none,
          .bake = inspect};
}

}  // namespace kiln
