#include "kiln/formats/os/path.hpp"

#include <system_error>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/path_text.hpp"

namespace kiln {

std::string extension_of(const Path& path) {
  const std::string_view name = name_part(path.native());
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 ? "" : fold_case(name.substr(dot + 1));
}

Path tidy_path(const Path& path) {
  std::string tidy = path.native().starts_with('/') ? "/" : "";
  for (const std::string_view part : split(path.native(), '/')) {
    if (part.empty() || part == ".") continue;
    tidy.append(tidy.empty() || tidy == "/" ? "" : "/").append(part);
  }
  if (tidy.empty()) return ".";
  return tidy == path.native() ? path : Path(std::move(tidy));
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
