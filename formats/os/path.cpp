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
  const std::string& text = path.native();
  const bool is_tidy = !text.empty() && !text.ends_with('/') && !text.ends_with("/.") &&
                       text.find("./") == std::string::npos && text.find("//") == std::string::npos;
  if (is_tidy) return path;
  std::string tidy = text.starts_with('/') ? "/" : "";
  for (const std::string_view part : split(text, '/')) {
    if (part.empty() || part == ".") continue;
    tidy.append(tidy.empty() || tidy == "/" ? "" : "/").append(part);
  }
  return tidy.empty() ? "." : std::move(tidy);
}

Path real_path(const Path& path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As the kernel's.
  std::error_code error;
  Path real = fs::absolute(path.empty() ? "." : path, error);
  for (int links = 0; links < most_links; ++links) {
    const Path resolved = fs::weakly_canonical(real, error);
    real = error ? real.lexically_normal() : resolved;
    if (!real.has_filename()) real = real.parent_path();
    // That leaves a link which leads to nothing yet.
    const Path target = fs::read_symlink(real, error);
    if (error) break;
    real = real.parent_path() / target;
  }
  return real;
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

}  // namespace kiln
