#pragma once

#include "kiln/scene/clip.hpp"

// How the clips of another file come into a model's list. `file` is that file's name without its
// extension, and their channels name the model's nodes already.
namespace kiln::scene {

/// Clips of one name become one, as when each part of a character was exported with its share.
/// If they key the same channel differently, the new one is named after the file.
void join_clips(std::vector<Clip>& all, std::vector<Clip> more, std::string_view file);

/// Each stays a clip of its own, and a file's only clip is named after the file. One that is there
/// already is not added again. A name that is taken gets the file's before it, or a number after
/// it.
void add_clips(std::vector<Clip>& all, std::vector<Clip> more, std::string_view file);

}  // namespace kiln::scene
