#include "kiln/pipelines/recipes/common/model_textures.hpp"

#include "kiln/pipelines/recipes/common/encoding.hpp"

namespace kiln {

Recipe with_model_textures(Recipe recipe) {
  recipe.options.push_back(&profile_option);
  return recipe;
}

void add_with_textures(Expansion& expansion, Job job) { expansion.add(std::move(job)); }

void ship_textures(Bake& bake, Character& character) {
  size_t bytes = 0;
  for (const scene::Picture& picture : character.model.pictures) bytes += picture.bytes.size();
  bake.stats["textures"] = Json::Object{{"source_bytes", bytes}, {"bytes", bytes}};
}

}  // namespace kiln
