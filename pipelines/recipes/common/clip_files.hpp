#pragma once

#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"

// Clips from other files, and clips in place. A recipe that lists these options gets both from
// `read_character`, and must call `list_clip_folders` when it expands.
namespace kiln {

extern const Option<Path> clips_option;
extern const Option<bool> in_place_option;

/// What a search of a folder takes for files of clips.
std::span<const std::string_view> clip_extensions();

/// The expansion's batch, with the files of each `--clips` folder in its place. A bake that listed
/// a folder itself could not be cached.
std::vector<Job> list_clip_folders(Expansion& expansion);

/// The clips of a file that was read from `path`, for the character's nodes.
std::vector<scene::Clip> clips_for(Bake& bake, Character& character, const Path& path,
                                   ImportedModel file);

/// Applies `--clips`.
void add_clip_files(Bake& bake, Character& character);

/// Applies `--in-place`.
void hold_in_place(Bake& bake, Character& character);

/// The `name` and `duration` of each.
Json describe_clips(const scene::Scene& model);

/// Descriptions of clips, with the `velocity` that `--in-place` has taken out of each.
Json with_velocities(const Json& clips, const Character& character);

/// What a clip may be named after.
std::string file_label(const Path& path);

}  // namespace kiln
