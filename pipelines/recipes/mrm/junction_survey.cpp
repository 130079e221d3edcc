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
         "{}: part '{}' does not fit {}: it lies in the space '{}', not '{}'; skin both sides or "
         "neither",
         source.string(), border.part, line_name, border.space, line.space);
  }
  fail(ErrorKind::invalid,
       "{}: part '{}' does not fit {} ({} vertices): the distance between their vertices is up to "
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

void check_other_files(const JunctionSurvey& survey, const Path& source, const Border& border,
                       const mesh::MisfitGauge& gauge) {
  for (size_t other = 0; other < survey.borders.size(); ++other) {
    if (survey.sources[other] == source || survey.borders[other].space != border.space) continue;
    for (const Junction& loop : survey.loops[other]) {
      const std::optional<Misfit> misfit = gauge.measure(loop);
      if (!misfit || !misfit->is_near || !misfit->opposes) continue;
      refuse_misfit(source, border, loop,
                    fmt::format("the border of '{}' in {}", survey.borders[other].part,
                                survey.sources[other].string()),
                    *misfit,
                    fmt::format("{}; for unrelated models use --no-match-inputs", usual_remedy));
    }
  }
}

}  // namespace

void JunctionSurvey::add(const Character& character, float tolerance) {
  std::ranges::move(survey_borders(character.model, tolerance), std::back_inserter(borders));
  sources.insert(sources.end(), character.sources.begin(), character.sources.end());
}

void JunctionSurvey::find(JunctionFile saved, bool open_loops) {
  given = saved.junctions.size();
  file = {saved.ratios, find_junctions(borders, saved.junctions, saved.ratios, false)};
  given_or_shared = file.junctions.size();
  if (open_loops) file.junctions = find_junctions(borders, saved.junctions, saved.ratios, true);
  loops.resize(borders.size());
  if (sources.empty() || sources.front() == sources.back()) return;
  std::ranges::transform(borders, loops.begin(), mesh::loops_of);
}

void JunctionSurvey::check_fit(const Character& character, std::span<const Border> own,
                               bool matches_files, Bake& bake) const {
  const auto refuse_given = [&](const Miss& miss) {
    refuse_misfit(character.sources[miss.part], own[miss.part], file.junctions[miss.junction],
                  fmt::format("saved junction {}", miss.junction), miss.misfit, usual_remedy);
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
    if (matches_files) check_other_files(*this, character.sources[part], border, gauge);
  }
  if (given == 0 || fits_any) return;
  if (nearest) refuse_given(*nearest);
  bake.warn(bake.input(), "it has no open border, so it meets none of the saved junctions");
}

}  // namespace kiln::mrm
