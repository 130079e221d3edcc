#pragma once

#include <string>
#include <vector>

#include "kiln/tests/support/sandbox.hpp"

namespace kiln::test {

using Names = std::vector<std::string>;

/// To compare with, so that a failure shows the names.
inline const Names none;

/// `jobs` and `defaults` are what stands between their brackets.
std::string manifest(std::string_view jobs, std::string_view defaults = "");

/// A small picture that differs with `shade`, and takes the same room in a TGA.
Image tile(float shade);

/// A model whose one triangle is in the file that `uri` names, and that file.
std::string triangle_gltf(std::string_view uri);
Bytes triangle_buffer(float width);

/// The status of each job in the report.
Names statuses(const Outcome& outcome);

/// The file name of the first output of each job that was baked.
Names baked(const Outcome& outcome);

/// The files that only one folder has, or that differ.
Names differences(const Sandbox& box, const Path& one, const Path& other);

}  // namespace kiln::test
