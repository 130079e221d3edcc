#include "kiln/pipelines/recipes/env/source.hpp"

#include "kiln/core/text.hpp"
#include "kiln/ibl/source.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/env/faces.hpp"

namespace kiln::env {
namespace {

Texture read_picture(Bake& bake, const Path& path) {
  try {
    return read_texture_file(bake, path).texture;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid && error.kind() != ErrorKind::unsupported) throw;
    fail(error.kind(), "{}; {}", error.what(), known_layouts);
  }
}

Texture read_faces(Bake& bake) {
  Texture cube;
  cube.shape = Shape::cube;
  Texture::Level& faces = cube.levels.emplace_back();
  for (const Path& path : bake.job.inputs) {
    Texture face = read_picture(bake, path);
    const int side = (faces.empty() ? face.base() : faces.front()).width();
    if (face.shape != Shape::flat || face.base().width() != side || face.base().height() != side) {
      fail(ErrorKind::invalid,
           "{}: a face must be one {}x{} image, but this is a {}x{} {} texture; {}", path.string(),
           side, side, face.base().width(), face.base().height(), name_of(face.shape),
           known_layouts);
    }
    faces.push_back(std::move(face.base()));
  }
  return cube;
}

void repair(Bake& bake, Environment& source) {
  const RadianceRepairs repairs = repair_radiance(source);
  const auto note = [&](const char* key, size_t count, const char* noun, const char* remedy) {
    bake.stats["repaired"][key] = count;
    if (count > 0) bake.warn(bake.input(), fmt::format("{} {}", counted(count, noun), remedy));
  };
  note("nan", repairs.nan, "NaN texel", "filled in from the neighbours");
  note("infinite", repairs.infinite, "infinite texel", "brought into the range of the others");
  note("negative", repairs.negative, "negative texel", "raised to 0");
}

}  // namespace

Environment read_source(Bake& bake, std::optional<float> rgbm) {
  Texture texture =
      bake.job.inputs.size() > 1 ? read_faces(bake) : read_picture(bake, bake.input());
  if (rgbm) decode_rgbm(texture, *rgbm);
  EnvironmentSource source =
      concerning(bake.input().string(), [&] { return unfold_environment(std::move(texture)); });
  bake.stats["source"] = source.layout;
  repair(bake, source.environment);
  settle_faces(bake, source.environment);
  return std::move(source.environment);
}

}  // namespace kiln::env
