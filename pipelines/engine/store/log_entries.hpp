#pragma once

#include <list>
#include <unordered_map>

#include "kiln/pipelines/engine/job_outcome.hpp"

namespace kiln {

/// The contents of a build log: jobs' outcomes by their ids. In the file they are sealed messages,
/// and a later one replaces an earlier one of the same id.
class LogEntries {
 public:
  LogEntries() = default;
  // A copy would point into the original.
  LogEntries(LogEntries&&) = default;
  LogEntries& operator=(LogEntries&&) = default;

  /// Takes messages up to the first damage, and returns how many of the bytes that was.
  size_t load(Bytes bytes);
  /// From the records of Kiln 0.1, of which only what each job wrote is still of use.
  void import_version_1(ByteView bytes);

  /// Without an outcome, the id is forgotten. Returns the message, to be appended to the file.
  ByteView put(const std::string& id, const JobOutcome* outcome);

  enum class Part { first_fields, all };
  std::optional<JobOutcome> find(std::string_view id, Part part = Part::all) const;
  /// The messages that count, by their ids.
  const std::unordered_map<std::string_view, ByteView>& latest() const { return latest_; }

 private:
  std::list<Bytes> storage_;
  std::unordered_map<std::string_view, ByteView> latest_;
};

}  // namespace kiln
