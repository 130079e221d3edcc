#include "kiln/tests/support/paths.hpp"

#include <algorithm>
#include <cstdlib>

#include "kiln/core/error.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/files/file_reader.hpp"

namespace kiln::test {

Path source_dir() { return KILN_SOURCE_DIR; }

Path bin_dir() { return KILN_BIN_DIR; }

Path corpus() {
  const char* given = std::getenv("KILN_CORPUS");
  // CTest runs tests in the build folder, but users mean the checkout.
  return real_path(source_dir() / (given != nullptr ? given : "../shared/data"));
}

bool has_corpus_or_skip() {
  if (disk().is_folder(corpus() / "textures")) return true;
  fmt::print("SKIPPED: no real files in {}; set KILN_CORPUS\n", corpus().string());
  return false;
}

std::vector<Path> corpus_files(std::string_view folder, std::string_view extension) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus() / folder)) {
    if (entry.is_regular_file() && (extension.empty() || extension_of(entry.path()) == extension)) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) fail(ErrorKind::io, "the corpus has no '{}' files in {}", extension, folder);
  std::ranges::sort(files);
  return files;
}

Bytes read_bytes(const Path& path) { return FileReader(disk()).read(path); }

}  // namespace kiln::test
