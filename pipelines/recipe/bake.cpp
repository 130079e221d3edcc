#include "kiln/pipelines/recipe/bake.hpp"

namespace kiln {

void Bake::warn(const Path& file, std::string_view text) {
  const std::lock_guard lock(warnings_mutex);
  warnings.push_back(fmt::format("{}: {}", file.string(), text));
}

void Bake::warn(const Path& file, const Warnings& texts) {
  for (const std::string& text : texts) warn(file, text);
}

}  // namespace kiln
