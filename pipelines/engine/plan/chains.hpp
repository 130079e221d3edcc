#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "kiln/pipelines/engine/plan/request.hpp"

namespace kiln {

/// Matches the `{out}/` patterns of requests with what the other requests of their platform will
/// write, and never with what happens to lie in the output folder.
class Chains {
 public:
  explicit Chains(std::span<const Request> requests);

  bool is_empty() const { return links_.empty(); }

  /// Takes all that a request's jobs write, from the output folder, in place of what they were to
  /// write before. Returns the requests whose inputs have changed by that.
  std::set<size_t> set_outputs(size_t writer, std::span<const std::string> outputs);

  /// What one of a request's patterns matches so far.
  std::vector<Input> matches(size_t reader, size_t pattern) const;

 private:
  struct Link {
    size_t reader = 0;
    std::string glob;
    std::string ending;  ///< In lower case, what each match must end in.
    std::map<size_t, std::vector<std::string>> found;  ///< By writer.
  };

  bool wants(const Link& link, const std::string& output) const;

  std::span<const Request> requests_;
  std::map<std::pair<size_t, size_t>, Link> links_;
  /// By what comes before the first wildcard, in lower case, so that an output meets few patterns.
  std::unordered_multimap<std::string, Link*> by_beginning_;
  std::set<size_t> lengths_;  ///< Of those keys.
  std::map<size_t, std::vector<Link*>> by_writer_;
};

}  // namespace kiln
