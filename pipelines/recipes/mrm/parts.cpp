#include "kiln/pipelines/recipes/mrm/parts.hpp"

#include <set>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"
#include "kiln/scene/node_names.hpp"

namespace kiln::mrm {
namespace {

using mesh::MultiMesh;

constexpr std::string_view stuck =
    "no further collapse would keep its surface whole, its handles open and its faces unflipped";

void warn_of_missed_targets(Bake& bake, const Path& source, const std::string& name,
                            const MultiMesh& part) {
  const auto missed = std::ranges::find(part.levels, false, &mesh::Level::is_on_target);
  if (missed == part.levels.end()) return;
  std::string_view cause = stuck;
  if (missed->triangle_count() <= 4) cause = "a closed part keeps its last four";
  if (!part.junctions.empty()) cause = "its junctions come first";
  bake.warn(source, fmt::format("part {} has {} at level {}, not {}: {}", name,
                                counted(missed->triangle_count(), "triangle"),
                                missed - part.levels.begin(), missed->target, cause));
}

void warn_of_missed_budget(Bake& bake, const scene::Scene& model, std::span<const MultiMesh> parts,
                           std::span<const double> ratios, bool has_junctions) {
  std::vector<size_t> drawn(ratios.size());
  for (const scene::Node& node : model.nodes) {
    for (size_t level = 0; node.mesh != scene::none && level < ratios.size(); ++level)
      drawn[level] += node.placements().size() * parts[node.mesh].levels[level].triangle_count();
  }
  for (size_t level = 1; level < ratios.size(); ++level) {
    const double target = std::max(1.0, std::round(ratios[level] * static_cast<double>(drawn[0])));
    if (static_cast<double>(drawn[level]) <= target + mesh::slack_of(target)) continue;
    bake.warn(bake.input(),
              fmt::format("it has {} at level {}, not {}: {}", counted(drawn[level], "triangle"),
                          level, target,
                          has_junctions ? "its junctions come first"
                                        : fmt::format("no part may go, and {}", stuck)));
    return;
  }
}

Json describe(const std::string& name, const Json::Array& nodes, const MultiMesh& part) {
  Json json = Json::Object{{"name", name},
                           {"nodes", nodes},
                           {"points", part.points.size()},
                           {"slots", part.slots},
                           {"junctions", part.junctions.size()}};
  for (const mesh::Level& level : part.levels) {
    size_t posed = 0;
    for (const runtime::Range range : level.ranges) posed += range.count;
    json["levels"].push_back(Json::Object{{"triangles", level.triangle_count()},
                                          {"target", level.target},
                                          {"points", level.points},
                                          {"posed_points", posed},
                                          {"error", level.error}});
  }
  return json;
}

}  // namespace

std::vector<MultiMesh> reduce_parts(Bake& bake, Character& character,
                                    std::span<const mesh::Border> borders,
                                    const JunctionFile& file) {
  scene::Scene& model = character.model;
  std::vector<std::vector<mesh::Seal>> seals;
  for (uint32_t i = 0; i < borders.size(); ++i) {
    Warnings warnings;
    const std::vector<mesh::Fit> fits = fit_junctions(borders[i], file.junctions);
    seals.push_back(concerning(character.sources[i].string(),
                               [&] { return mesh::snap(model, i, borders[i], fits, warnings); }));
    bake.warn(character.sources[i], warnings);
  }
  // A texture that cannot be decoded is still embedded, and only has no say in the costs.
  Warnings undecoded;
  return mesh::build_multi_meshes(model, file.ratios, seals, bake.options.get(budget),
                                  read_paints(model, undecoded));
}

void report_parts(Bake& bake, const Character& character, std::span<const MultiMesh> parts,
                  const JunctionFile& file) {
  const scene::Scene& model = character.model;
  const bool is_shared = bake.options.get(budget) == mesh::Budget::shared;
  const std::vector<std::string> names = quoted_parts(model);
  const std::vector<Json::Array> nodes = node_names_by_mesh(model);
  std::set<const mesh::Junction*> met;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (!is_shared) warn_of_missed_targets(bake, character.sources[i], names[i], parts[i]);
    bake.stats["parts"].push_back(describe(model.meshes[i].name, nodes[i], parts[i]));
    met.insert(parts[i].junctions.begin(), parts[i].junctions.end());
  }
  if (is_shared) warn_of_missed_budget(bake, model, parts, file.ratios, !met.empty());
  bake.stats["ratios"] = Json::array_of(file.ratios);
  bake.stats["junctions"] = met.size();
}

}  // namespace kiln::mrm
