#include "kiln/pipelines/recipes/common/clip_files.hpp"

#include <set>

#include "kiln/formats/text/encodings.hpp"
#include "kiln/pipelines/recipe/input_search.hpp"
#include "kiln/scene/join_clips.hpp"
#include "kiln/scene/retarget/retarget.hpp"
#include "kiln/scene/root_motion.hpp"
#include "kiln/scene/scale_nodes.hpp"

namespace kiln {

const Option<Path> clips_option =
    input_option("clips", "Add the clips of this file or folder, matched to the bones by name.")
        .repeated("FILE");
const Option<bool> in_place_option =
    toggle_option("in-place", false,
                  "Take the root's horizontal travel out of each clip, and report its velocity.");

std::span<const std::string_view> clip_extensions() {
  static constexpr auto extensions =
      std::to_array<std::string_view>({"glb", "gltf", "fbx", "dae", "bvh", "x", "md5anim", "smd"});
  return extensions;
}

std::vector<Job> list_clip_folders(Expansion& expansion) {
  std::vector<Job> jobs = expansion.job.batch;
  if (std::ranges::none_of(jobs, [](const Job& job) { return job.options.has(clips_option); })) {
    return jobs;
  }
  // The models often lie among their clips, and so may what is made of them.
  const FileSource& source = expansion.files.source();
  std::set<Path> own_files;
  for (const Job& job : jobs) {
    for (const Path& path : job.inputs) own_files.insert(source.real(path));
    for (const Path& path : planned_writes(find_any_recipe(expansion.recipes, job.tool), job)) {
      own_files.insert(source.real(path));
    }
  }
  InputSearch search(expansion.files, expansion.output_folder);
  for (Job& job : jobs) {
    const std::vector<Path> given = job.options.all(clips_option);
    job.options.unset(clips_option);
    for (const Path& path : given) {
      if (!expansion.files.is_folder(path)) {
        job.options.set(clips_option, path.native());
        continue;
      }
      std::vector<std::string> names = search.find(path, "**", clip_extensions());
      std::erase_if(names,
                    [&](const auto& name) { return own_files.contains(source.real(path / name)); });
      if (names.empty()) refuse("--clips: the folder '{}' holds no file of clips", path.string());
      for (const std::string& name : names)
        job.options.set(clips_option, tidy_path(path / name).native());
    }
  }
  return jobs;
}

std::vector<scene::Clip> clips_for(Bake& bake, Character& character, const Path& path,
                                   ImportedModel file) {
  Warnings warnings = share_scale_nodes(character.model, file.model);
  std::vector<scene::Clip> clips = concerning(path.string(), [&] {
    return retarget(file.model, character.model, file.metres_per_unit / character.metres_per_unit,
                    warnings);
  });
  bake.warn(path, warnings);
  return clips;
}

void add_clip_files(Bake& bake, Character& character) {
  const std::vector<Path> paths = bake.options.all(clips_option);
  bool has_found_any = false;
  for (const Path& path : paths) {
    ImportedModel file = read_model_file(bake, path, Textures::skipped);
    if (file.model.clips.empty()) bake.warn(path, "it holds no clip");
    has_found_any = has_found_any || !file.model.clips.empty();
    add_clips(character.model.clips, clips_for(bake, character, path, std::move(file)),
              file_label(path));
  }
  if (!paths.empty() && !has_found_any) {
    fail(ErrorKind::invalid, "{}: it holds no clip", paths.front().string());
  }
}

void hold_in_place(Bake& bake, Character& character) {
  if (!bake.options.get(in_place_option)) return;
  const std::vector<scene::vec3> velocities = remove_travel(character.model);
  for (size_t i = 0; i < velocities.size(); ++i) {
    character.velocities[character.model.clips[i].name] = velocities[i];
  }
}

Json describe_clips(const scene::Scene& model) {
  Json clips = Json::Array();
  for (const scene::Clip& clip : model.clips) {
    clips.push_back(Json::Object{{"name", clip.name}, {"duration", clip.duration()}});
  }
  return clips;
}

Json with_velocities(const Json& clips, const Character& character) {
  Json::Array described = clips.array();
  for (Json& clip : described) {
    const auto found = character.velocities.find(clip.at("name").string());
    if (found == character.velocities.end()) continue;
    clip["velocity"] = Json::Array{found->second.x, found->second.y, found->second.z};
  }
  return described;
}

std::string file_label(const Path& path) { return decode_name(path.stem().native()); }

}  // namespace kiln
