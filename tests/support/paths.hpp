#pragma once

#include <string_view>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln::test {

Path source_dir();
Path bin_dir();

/// The real files: KILN_CORPUS, or else ../shared/data beside the checkout.
Path corpus();
/// Prints the line that makes CTest count the test as skipped.
bool has_corpus_or_skip();
/// The files below a folder of the corpus, sorted; with `extension`, only those. Throws if none.
std::vector<Path> corpus_files(std::string_view folder, std::string_view extension = {});

Bytes read_bytes(const Path& path);

}  // namespace kiln::test
