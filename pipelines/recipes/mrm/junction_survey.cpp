#include "kiln/pipelines/recipes/mrm/junction_survey.hpp"

#include "kiln/mesh/junctions/find.hpp"
#include "kiln/mesh/junctions/misfit.hpp"

namespace kiln::mrm {
namespace {

using mesh::Border;
using mesh::Junction;
using mesh::Misfit;

[[noreturn]] void refuse_misfit(const Path& source, const Border& border, const Junction& line,
                                std::string_view line_name, const Misfit& misfit,
                                std::string_view remedy) {
  if (border.space != line.space) {
    fail(ErrorKind::invalid,
         "{}: part {} does not fit {}: it lies in the space '{}', not '{}'; skin both sides or "
         "neither",
         source.string(), border.part, line_name, border.space, line.space);
  }
  fail(ErrorKind::invalid,
       "{}: part {} does not fit {} ({} vertices): the distance between their vertices is up to "
       "{:.3g}, and the tolerance {:.3g}; {}",
       source.string(), border.part, line_name, line.vertices.size(), misfit.distance,
       std::max(border.tolerance, line.tolerance), remedy);
}

constexpr std::string_view usual_remedy =
    "move its border onto that one, or raise --junction-tolerance";

/// A given junction that a part does not fit.
struct Miss {
  Misfit misfit;
  size_t part = 0;
  size_t junction = 0;
};

scene::Box box_of(std::span<const mesh::NamedVertex> vertices) {
  scene::Box box;
  for (const mesh::NamedVertex& vertex : vertices) box.add(vertex.position);
  return box;
}

void check_other_files(const JunctionSurvey& survey, const Path& source, const Border& border,
                       const mesh::MisfitGauge& gauge) {
  const scene::Box box = box_of(border.vertices);
  for (const auto& [loop, other, reach] : survey.loops) {
    if (any(lessThan(box.high, reach.low)) || any(lessThan(reach.high, box.low)) ||
        survey.borders[other].space != border.space || survey.sources[other] == source) {
      continue;
    }
    const std::optional<Misfit> misfit = gauge.measure(loop);
    if (!misfit || !misfit->is_near || !misfit->opposes) continue;
    refuse_misfit(source, border, loop,
                  fmt::format("the border of {} in {}", survey.borders[other].part,
                              survey.sources[other].string()),
                  *misfit,
                  fmt::format("{}; for unrelated models use --no-match-inputs", usual_remedy));
  }
}

}  // namespace

void JunctionSurvey::add(std::span<const Border> more, std::span<const Path> their_sources) {
  borders.insert(borders.end(), more.begin(), more.end());
  sources.insert(sources.end(), their_sources.begin(), their_sources.end());
}

void JunctionSurvey::find(JunctionFile saved, bool open_loops) {
  given = saved.junctions.size();
  file = {saved.ratios, find_junctions(borders, saved.junctions, saved.ratios, false)};
  given_or_shared = file.junctions.size();
  if (open_loops) file.junctions = find_junctions(borders, saved.junctions, saved.ratios, true);
  if (!loops.empty() || sources.empty() || sources.front() == sources.back()) return;
  for (size_t border = 0; border < borders.size(); ++border) {
    for (Junction& line : loops_of(borders[border])) {
      scene::Box reach = box_of(line.vertices);
      const auto margin = static_cast<float>(mesh::near_share * reach.diagonal());
      reach.low -= margin;
      reach.high += margin;
      loops.push_back({std::move(line), border, reach});
    }
  }
}

std::string JunctionSurvey::check_fit(std::span<const Path> own_sources,
                                      std::span<const Border> own, bool matches_files) const {
  const auto refuse_given = [&](const Miss& miss) {
    refuse_misfit(own_sources[miss.part], own[miss.part], file.junctions[miss.junction],
                  fmt::format("saved junction {}", miss.junction), miss.misfit,
                  fmt::format("{}; for a garment that only lies over it, leave out --junctions",
                              usual_remedy));
  };
  std::optional<Miss> nearest;
  bool fits_any = false;
  for (size_t part = 0; part < own.size(); ++part) {
    const Border& border = own[part];
    if (border.edges.empty()) continue;
    const std::vector<mesh::Fit> fits =
        fit_junctions(border, std::span(file.junctions).first(given_or_shared));
    fits_any = fits_any || !fits.empty();
    const mesh::MisfitGauge gauge(border, fits);
    for (size_t junction = 0; junction < given; ++junction) {
      const std::optional<Misfit> misfit = gauge.measure(file.junctions[junction]);
      if (!misfit) continue;
      const Miss miss{*misfit, part, junction};
      if (misfit->is_near && border.space == file.junctions[junction].space) refuse_given(miss);
      if (!nearest || misfit->distance < nearest->misfit.distance) nearest = miss;
    }
    if (matches_files) check_other_files(*this, own_sources[part], border, gauge);
  }
  if (given == 0 || fits_any) return {};
  if (!nearest) return "it has no open border, so it meets none of the saved junctions";
  // It lies on the junction, but in another space.
  if (nearest->misfit.is_near) refuse_given(*nearest);
  return fmt::format(
      "it meets none of the saved junctions, and takes only their levels; the nearest is junction "
      "{}, whose vertices are up to {:.3g} from those of part {}",
      nearest->junction, nearest->misfit.distance, own[nearest->part].part);
}

}  // namespace kiln::mrm
