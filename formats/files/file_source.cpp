#include "kiln/formats/files/file_source.hpp"

#include "kiln/formats/files/spelling.hpp"

namespace kiln {

std::optional<Path> FileSource::find_any_case(const Path& path) const {
  if (exists(path)) return path;
  const std::optional<Path> folder =
      path.has_filename() ? find_any_case(path.parent_path()) : std::nullopt;
  if (!folder) return std::nullopt;
  const std::string wanted = plain_spelling(path.filename().native());
  for (const Entry& entry : list(*folder)) {
    if (plain_spelling(entry.name) == wanted) return *folder / entry.name;
  }
  return std::nullopt;
}

Path FileSource::real(const Path& path) const { return tidy_path(("/" / path).lexically_normal()); }

const FileSource& no_files() {
  static const class final : public FileSource {
    std::optional<Bytes> read(const Path& /*path*/) const override { return std::nullopt; }
    bool exists(const Path& /*path*/) const override { return false; }
    bool is_folder(const Path& /*path*/) const override { return false; }
    std::vector<Entry> list(const Path& /*folder*/) const override { return {}; }
  } instance{};
  return instance;
}

}  // namespace kiln
