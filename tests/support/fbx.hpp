#pragma once

#include "kiln/formats/models/read_model.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/fbx.hpp"

namespace kiln::test {

using samples::Fbx;

/// Imported and tidied, whether or not it has a mesh. Its side files lie beside `path`.
ImportedModel import_fbx(ByteView bytes, const Path& path = "nowhere/model.fbx");
ImportedModel import_fbx(const Fbx& fbx, const Path& path = "nowhere/model.fbx");

/// Throws if there is none.
uint32_t node_named(const scene::Scene& model, std::string_view name);

/// In the scene's space, and counter-clockwise from the front, under a mirror too.
std::vector<scene::Corners> drawn_triangles(const scene::Scene& model, const scene::Pose& pose);

/// How many of the warnings hold these words.
size_t count_warnings(const ImportedModel& imported, std::string_view words);

}  // namespace kiln::test
