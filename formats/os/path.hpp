#pragma once

#include <filesystem>
#include <string>

namespace kiln {

using Path = std::filesystem::path;

/// In lower case, without the dot.
std::string extension_of(const Path& path);

/// Without "." parts and doubled slashes. It keeps "..", whose meaning a link can change.
Path tidy_path(const Path& path);

/// Absolute, with links resolved as far as the path exists, and without a closing slash. Two names
/// of one place give the same result.
Path real_path(const Path& path);

/// The cause that an `errno` stands for, in words.
std::string describe_errno(int number);

}  // namespace kiln
