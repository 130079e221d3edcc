#include "kiln/pipelines/recipes/pack/notes.hpp"

#include <algorithm>

namespace kiln::pack {

void Notes::warn(const Path& file, std::string_view text) {
  warnings.push_back(fmt::format("{}: {}", file.string(), text));
}

std::optional<Bytes> Notes::read(const File& file) {
  if (std::ranges::count(unreadable, file.path) > 0) return std::nullopt;
  try {
    return files.read(file.path);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the job gives the cause.
  }
  unreadable.push_back(file.path);
  return std::nullopt;
}

}  // namespace kiln::pack
