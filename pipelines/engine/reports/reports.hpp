#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kiln/pipelines/engine/build_result.hpp"

namespace kiln {

/// What `--json` prints.
std::string make_json_report(const BuildResult& built);

/// Each job is a test case, and each tool a suite.
std::string make_junit_report(const BuildResult& built);

/// One page that needs no other file. `thumbnails` holds a WebP file for each job, or no bytes.
std::string make_html_report(const BuildResult& built, std::span<const Bytes> thumbnails);

/// Any bytes as text for XML and HTML, in attributes too. Control characters, and bytes that are
/// not UTF-8, are written out as \xNN.
std::string escape_markup(std::string_view text);

}  // namespace kiln
