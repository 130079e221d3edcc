#include "kiln/pipelines/recipes/common/model_textures.hpp"

#include "kiln/pipelines/recipes/common/texture_jobs.hpp"

namespace kiln {
namespace {

constexpr std::string_view unpacker_name = "model-images";

std::string name_by_content(const scene::Picture& picture) {
  return hex_of(hash_content(picture.bytes)) + ".image";
}

/// Gives images paths of their own. One that an edit of the model has not touched keeps its name
/// and bytes, so the job that encodes it has nothing to do.
void bake_images(Bake& bake) {
  const Bytes file = bake.files.read(bake.input());
  const scene::Scene model = read_model(file, bake.input(), bake.files).model;
  std::map<std::string, ByteView> images;
  for (const scene::Picture& picture : model.pictures)
    images[name_by_content(picture)] = picture.bytes;
  // One that another job has replaced since the expansion stays empty, and no model asks for it.
  for (const Path& path : bake.job.outputs) bake.outputs.write(path, images[path.filename()]);
}

/// The materials and pictures of a model. Empty if it cannot be read, which its bake will report.
scene::Scene survey(Expansion& expansion, const Path& path) {
  // What an expansion reads, no job may write. A texture may well be another job's output, so it is
  // only watched.
  FileReader files(expansion.files.source());
  scene::Scene model;
  try {
    model = read_model(files.read(path), path, files).model;
  } catch (const Error&) {
    model = {};
  }
  for (const ReadRecord::File& file : files.record().files) expansion.files.note_listing(file.path);
  for (const Path& missed : files.record().misses) expansion.files.note_listing(missed);
  return {.materials = std::move(model.materials), .pictures = std::move(model.pictures)};
}

bool may_be_written(const Expansion& expansion, const Path& path) {
  const FileSource& source = expansion.files.source();
  return !expansion.output_folder.empty() &&
         source.real(path).native().starts_with(
             (source.real(expansion.output_folder) / "").native());
}

/// Gives each picture a whole path. Returns the job that writes those which have none that lasts.
Job locate_pictures(const Expansion& expansion, const Job& job, const Path& path,
                    scene::Scene& model) {
  Job unpacking{.tool = std::string(unpacker_name),
                .name = path,
                .inputs = {path},
                .output = expansion.scratch_folder / hex_of(hash_content(bytes_of(path.native())))};
  if (job.waits_for(path)) unpacking.needs = {{path}};
  for (scene::Picture& picture : model.pictures) {
    const Path own = tidy_path(path.parent_path() / picture.source);
    picture.source =
        picture.source.empty() || may_be_written(expansion, own)
            ? unpacking.outputs.emplace_back(unpacking.output / name_by_content(picture))
            : own;
  }
  return unpacking;
}

void append(scene::Scene& whole, scene::Scene part) {
  std::vector<uint32_t> places;
  places.reserve(part.pictures.size());
  for (scene::Picture& picture : part.pictures)
    places.push_back(whole.add_picture(std::move(picture)));
  for (scene::Material& material : part.materials) {
    for (scene::TextureUse& use : material.textures) {
      use.picture = places[use.picture];
      if (use.fallback != scene::none) use.fallback = places[use.fallback];
    }
    whole.materials.push_back(std::move(material));
  }
}

}  // namespace

Recipe with_model_textures(Recipe recipe) {
  recipe.helpers.push_back({.name = unpacker_name, .bake = bake_images});
  return with_texture_jobs(std::move(recipe));
}

void add_with_textures(Expansion& expansion, Job job) {
  if (!converts_textures(job)) return expansion.add(std::move(job));
  if (expansion.put_off({job})) return;
  scene::Scene joined;
  std::vector<Job> unpackings;
  for (const Path& path : job.inputs) {
    scene::Scene model = survey(expansion, path);
    Job unpacking = locate_pictures(expansion, job, path, model);
    if (!unpacking.outputs.empty()) unpackings.push_back(std::move(unpacking));
    append(joined, std::move(model));
  }
  const size_t needs_before = job.needs.size();
  add_texture_jobs(expansion, joined, job);
  if (job.needs.size() == needs_before) unpackings.clear();
  for (Job& unpacking : unpackings) expansion.add(std::move(unpacking));
  expansion.add(std::move(job));
}

void ship_textures(Bake& bake, Character& character) { ship_scene_textures(bake, character.model); }

}  // namespace kiln
