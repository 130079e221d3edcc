#include "kiln/pipelines/recipes/common/shipping.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/common/encoding.hpp"
#include "kiln/ship/lean.hpp"

namespace kiln {
namespace {

using gltf::Geometry;

const auto keep_attributes = toggle_option(
    "keep-attributes", false, "Keep the UVs, colours, normals and tangents that no material uses.");
const auto keep_channels = toggle_option(
    "keep-channels", false, "Keep a clip's channels that only repeat their node's own value.");

}  // namespace

const Option<Geometry> geometry_option = choice_option<Geometry>(
    "geometry",
    {{"plain", Geometry::plain},
     {"quantized", Geometry::quantized},
     {"meshopt", Geometry::meshopt}},
    "How meshes and clips are stored: by default plain, and meshopt under --profile web.",
    Default::none);

const Option<float> max_error_option = number_option(
    "max-error", std::nullopt, {1e-7, 0.1},
    "How far quantizing may move the posed surface, as a share of the model's diagonal.");

OptionList with_geometry_options(OptionList own) {
  own.insert(own.end(), {&geometry_option, &max_error_option, &keep_attributes, &keep_channels});
  return own;
}

Geometry geometry_of(const OptionValues& options) {
  const bool is_for_web = options.find(profile_option) == Profile::web;
  return options.find(geometry_option).value_or(is_for_web ? Geometry::meshopt : Geometry::plain);
}

ship::Precision precision_of(const OptionValues& options, float usual_error) {
  constexpr float usual_weight_error = 2e-3F;
  const std::optional<float> given = options.find(max_error_option);
  const bool is_fine = geometry_of(options) == Geometry::quantized || given.value_or(1) < 1e-4F;
  return {.max_error = given.value_or(usual_error),
          .max_weight_error = given ? *given * 2 / 3 : usual_weight_error,
          .least_clip_share = given ? 0.1F : 0.6F,
          .uv_bits = is_fine ? 16 : 12,
          .keeps_idle_channels = options.get(keep_channels)};
}

void drop_unused_attributes(Bake& bake, scene::Scene& model) {
  if (geometry_of(bake.options) == Geometry::plain || bake.options.get(keep_attributes)) return;
  const std::vector<std::string> names = ship::drop_unused_attributes(model);
  if (names.empty()) return;
  bake.warn(bake.input(),
            fmt::format("left out {} where no material has a use for that; see --keep-attributes",
                        list_in_words(names, "and")));
}

void optimize_meshes(scene::Scene& model, Geometry geometry) {
  const auto aim =
      geometry == Geometry::plain ? ship::OrderFor::drawing : ship::OrderFor::compression;
  parallel_for(model.meshes.size(), [&](size_t i) {
    ship::weld_as_stored(model.meshes[i]);
    ship::order_triangles(model.meshes[i], model.materials, aim);
  });
}

PlainSizes plain_sizes(const scene::Scene& model) {
  PlainSizes sizes;
  for (const scene::Mesh& mesh : model.meshes) {
    sizes.geometry +=
        mesh.points.values().size_bytes() + mesh.triangle_count() * sizeof(scene::Triangle);
  }
  for (const scene::Clip& clip : model.clips) {
    for (const scene::Channel& each : clip.channels) {
      sizes.clips += sizeof(float) * (each.times.size() + each.values.size() + each.slopes.size());
    }
  }
  return sizes;
}

void note_sizes(Bake& bake, const PlainSizes& before, const gltf::GlbSizes& after) {
  bake.stats["geometry"] = Json::Object{{"source_bytes", before.geometry},
                                        {"bytes", after.geometry},
                                        {"gpu_bytes", after.gpu_geometry}};
  bake.stats["animation"] = Json::Object{{"source_bytes", before.clips}, {"bytes", after.clips}};
  bake.stats["json_bytes"] = after.json;
  const Json* textures = bake.stats.find("textures");
  const Json* texture_bytes = textures != nullptr ? textures->find("gpu_bytes") : nullptr;
  const size_t total =
      after.gpu_geometry + (texture_bytes != nullptr ? texture_bytes->integer() : 0);
  bake.stats["gpu_bytes"] = total;
}

void note_error(Bake& bake, float error, float diagonal) {
  bake.stats["error"] = error;
  bake.stats["relative_error"] = diagonal > 0 ? error / diagonal : 0;
}

}  // namespace kiln
