#include "kiln/scene/node_names.hpp"

#include <fmt/format.h>

#include <map>

#include "kiln/core/text.hpp"

namespace kiln::scene {
namespace {

using Names = std::vector<std::string>;

Names names_of(const Scene& model) {
  Names names;
  names.reserve(model.nodes.size());
  for (const Node& node : model.nodes) names.push_back(node.name);
  return names;
}

/// Programs that allow no colon in a name turn Mixamo's into an underscore, or drop it.
Names without_namespaces(Names names) {
  constexpr std::string_view mixamo = "mixamorig";
  for (std::string& name : names) {
    name = fold_case(name.substr(name.find_last_of(":|") + 1));
    if (name.starts_with(mixamo))
      name.erase(0, name.find_first_not_of("0123456789_", mixamo.size()));
  }
  return names;
}

/// It must be more than half of them, so that the `l_` of one side is not taken for one.
Names without_common_prefix(Names names) {
  const auto prefix_of = [](const std::string& name) {
    return name.substr(0, name.find_first_of("_-. ") + 1);
  };
  std::map<std::string, size_t> counts;
  for (const std::string& name : names) ++counts[prefix_of(name)];
  for (std::string& name : names) {
    const std::string prefix = prefix_of(name);
    if (2 * counts[prefix] > names.size()) name.erase(0, prefix.size());
  }
  return names;
}

}  // namespace

std::vector<uint32_t> match_nodes(const Scene& source, const Scene& target) {
  std::vector<uint32_t> matches(source.nodes.size(), none);
  std::vector<bool> is_taken(target.nodes.size());
  const auto match = [&](const Names& source_names, const Names& target_names, bool with_meshes) {
    std::multimap<std::string_view, uint32_t> free;
    for (uint32_t node = 0; node < is_taken.size(); ++node) {
      if (is_taken[node] || target_names[node].empty()) continue;
      if (with_meshes || target.nodes[node].mesh == none) free.emplace(target_names[node], node);
    }
    for (uint32_t node = 0; node < matches.size(); ++node) {
      if (matches[node] != none || (!with_meshes && source.nodes[node].mesh != none)) continue;
      const auto first = free.lower_bound(source_names[node]);
      if (first == free.end() || first->first != source_names[node]) continue;
      is_taken[matches[node] = first->second] = true;
      free.erase(first);
    }
  };
  const Names bare_source = without_namespaces(names_of(source));
  const Names bare_target = without_namespaces(names_of(target));
  // A mesh is often named after its bone, so nodes without one go first.
  for (const bool with_meshes : {false, true}) {
    match(names_of(source), names_of(target), with_meshes);
    match(bare_source, bare_target, with_meshes);
    // One side at a time: `bone_1` is not `joint_1`.
    match(without_common_prefix(bare_source), bare_target, with_meshes);
    match(bare_source, without_common_prefix(bare_target), with_meshes);
  }
  return matches;
}

std::vector<std::string> quoted_parts(const Scene& model) {
  std::vector<std::string> parts;
  for (const std::vector<uint32_t>& nodes : model.nodes_by_mesh()) {
    const std::string& name = model.meshes[parts.size()].name;
    const std::string& node = nodes.empty() ? name : model.nodes[nodes.front()].name;
    parts.push_back(node.empty() || node == name ? fmt::format("'{}'", name)
                                                 : fmt::format("'{}' (node '{}')", name, node));
  }
  return parts;
}

}  // namespace kiln::scene
