#include "kiln/formats/files/path.hpp"

#include <system_error>

#include "kiln/core/text.hpp"

namespace kiln {

std::string extension_of(const Path& path) {
  const std::string dotted = path.extension().string();
  return dotted.empty() ? dotted : fold_case(dotted.substr(1));
}

Path tidy_path(const Path& path) {
  Path tidy;
  for (const Path& part : path) {
    if (!part.empty() && part != ".") tidy /= part;
  }
  return tidy.empty() ? "." : tidy;
}

Path real_path(const Path& path) {
  std::error_code error;
  const Path absolute = std::filesystem::absolute(path.empty() ? "." : path, error);
  Path real = std::filesystem::weakly_canonical(absolute, error);
  if (error) real = absolute.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

}  // namespace kiln
