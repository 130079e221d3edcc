#include "kiln/pipelines/engine/plan/chains.hpp"

#include "kiln/core/glob.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipe/input_search.hpp"

namespace kiln {

Chains::Chains(std::span<const Request> requests) : requests_(requests) {
  for (size_t reader = 0; reader < requests.size(); ++reader) {
    for (size_t i = 0; i < requests[reader].inputs.size(); ++i) {
      const Request::Pattern& pattern = requests[reader].inputs[i];
      if (!pattern.is_chained()) continue;
      Link& link =
          links_[{reader, i}] = {reader, tidy_path(pattern.text.substr(chained_prefix.size()))};
      const std::string folded = fold_case(link.glob);
      if (has_wildcard(folded)) link.ending = folded.substr(folded.find_last_of("*?/") + 1);
      const std::string beginning = folded.substr(0, folded.find_first_of("*?"));
      by_beginning_.emplace(beginning, &link);
      lengths_.insert(beginning.size());
    }
  }
}

bool Chains::wants(const Link& link, const std::string& output) const {
  const auto extensions = requests_[link.reader].recipe->input_extensions;
  return is_wanted(output, link.glob, extensions) ||
         (!has_wildcard(link.glob) && is_wanted(output, link.glob + "/**", extensions));
}

std::set<size_t> Chains::set_outputs(size_t writer, std::span<const std::string> outputs) {
  std::map<Link*, std::vector<std::string>> now;
  for (Link* link : std::exchange(by_writer_[writer], {})) now[link];
  for (const std::string& output : outputs) {
    const std::string folded = fold_case(output);
    for (auto length = lengths_.begin(); length != lengths_.end() && *length <= folded.size();
         ++length) {
      for (auto [at, end] = by_beginning_.equal_range(folded.substr(0, *length)); at != end; ++at) {
        Link* link = at->second;
        if (requests_[link->reader].platform != requests_[writer].platform) continue;
        if (link->reader != writer && folded.ends_with(link->ending) && wants(*link, output)) {
          now[link].push_back(output);
        }
      }
    }
  }
  std::set<size_t> changed;
  for (auto& [link, found] : now) {
    by_writer_[writer].push_back(link);
    if (found != link->found[writer]) changed.insert(link->reader);
    link->found[writer] = std::move(found);
  }
  return changed;
}

std::vector<Input> Chains::matches(size_t reader, size_t pattern) const {
  const Link& link = links_.at({reader, pattern});
  std::vector<Input> inputs;
  const auto add = [&](const std::string& name) {
    inputs.push_back(input_named(tidy_path(requests_[reader].write_base / name), name, true));
  };
  for (const auto& writer : link.found) {
    for (const std::string& name : writer.second) add(name);
  }
  // The graph finds it in a job's folder, or says that no job writes it.
  if (inputs.empty() && !has_wildcard(link.glob)) add(link.glob);
  return inputs;
}

}  // namespace kiln
