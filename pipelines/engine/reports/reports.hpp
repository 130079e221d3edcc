#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kiln/pipelines/engine/run.hpp"

namespace kiln {

/// What `--json` prints.
std::string make_json_report(const Plan& plan, const RunResult& run);

/// Each job is a test case, and each tool a suite.
std::string make_junit_report(const Plan& plan, const RunResult& run);

/// One page that needs no other file. `thumbnails` holds a WebP file for each job, or no bytes.
std::string make_html_report(const Plan& plan, const RunResult& run,
                             std::span<const Bytes> thumbnails);

/// What a job goes by in reports: its output, or else its input.
std::string title_of(const Job& job);

/// Any bytes as text for XML and HTML, in attributes too. Control characters, and bytes that are
/// not UTF-8, are written out as \xNN.
std::string escape_markup(std::string_view text);

}  // namespace kiln
