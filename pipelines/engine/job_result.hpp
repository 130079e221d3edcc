#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/json.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

enum class Status { baked, cached, failed, skipped };

std::string_view name_of(Status status);

struct JobResult {
  struct Output {
    Path path;
    uint64_t size = 0;

    static auto fields(auto& self) { return std::tie(self.path, self.size); }
  };
  struct Failure {
    ErrorKind kind = ErrorKind::internal;
    std::string message;

    static auto fields(auto& self) { return std::tie(self.kind, self.message); }
  };

  Status status = Status::skipped;
  /// Why its outputs were not up to date, or why it was skipped.
  std::string reason;
  std::vector<Path> reads;
  std::vector<Path> listings;   ///< Folders and archives.
  std::vector<Path> misses;     ///< Looked for and not there.
  std::vector<Output> outputs;  ///< Those that are now in place.
  Warnings warnings;
  std::optional<Failure> error;
  /// As JSON text, which most runs never need to parse.
  std::string stats_text = "{}";
  double seconds = 0;

  static auto fields(auto& self) {
    return std::tie(self.status, self.reason, self.reads, self.listings, self.misses, self.outputs,
                    self.warnings, self.error, self.stats_text, self.seconds);
  }

  bool is_done() const { return status == Status::baked || status == Status::cached; }
  Json stats() const { return Json::parse(stats_text); }
};

JobResult failed_with(ErrorKind kind, std::string message);

}  // namespace kiln
