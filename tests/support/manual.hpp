#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "kiln/tests/support/paths.hpp"

namespace kiln::test {

/// `page` leads from the root of the sources.
inline std::string page_text(const Path& page) {
  return std::string(text_of(read_bytes(source_dir() / page)));
}

/// A tool's page. A step of pack has a section of pack's page instead.
inline std::string manual_of(std::string_view tool) {
  const std::string pack = page_text("docs/pack.md");
  const std::string heading = fmt::format("\n## kiln-{}\n", tool);
  const size_t found = pack.find(heading);
  if (found == std::string::npos) return page_text(fmt::format("docs/{}.md", tool));
  const size_t start = found + heading.size();
  return pack.substr(start, pack.find("\n## ", start) - start);
}

}  // namespace kiln::test
