#include "kiln/pipelines/recipes/mrm/matching.hpp"

#include <map>
#include <set>

#include "kiln/core/parallel.hpp"
#include "kiln/mesh/junctions/fit.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/model_textures.hpp"
#include "kiln/pipelines/recipes/mrm/inputs.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"
#include "kiln/pipelines/recipes/mrm/outputs.hpp"

namespace kiln::mrm {
namespace {

bool saves_open_borders(const OptionValues& options) {
  return options.has(save_junctions) && options.get(save_open);
}

/// None if it cannot be read. Each input's own job has the word on its warnings and its faults.
std::vector<mesh::Border> borders_of(const Job& job, FileReader& files) try {
  OutputSet no_outputs;
  Bake quiet{job, job.options, files, no_outputs};
  return mesh::survey_borders(read_parts(quiet, job.inputs, Textures::skipped).model,
                              job.options.find(tolerance).value_or(0));
} catch (const Error&) {
  return {};
}

/// The junctions that a job's parts meet.
using Meetings = std::set<const mesh::Junction*>;

Meetings meetings_of(std::span<const mesh::Border> own, const JunctionSurvey& survey) {
  Meetings met;
  for (const mesh::Border& border : own) {
    for (const mesh::Fit& fit : fit_junctions(border, survey.file.junctions))
      met.insert(fit.junction);
  }
  return met;
}

/// The value of `shared_junctions`.
Json share_of(const Job& job, std::span<const mesh::Border> own, const Meetings& met,
              const JunctionSurvey& survey) {
  Json share = Json::Object{{"junctions", Json::Array()}};
  try {
    share["warning"] = survey.check_fit(std::vector(own.size(), job.subject()), own, true);
  } catch (const Error& error) {
    return Json::Object{{"misfit", error.what()}};
  }
  for (const mesh::Junction& junction : survey.file.junctions) {
    if (met.contains(&junction) || job.options.has(save_junctions)) {
      share["junctions"].push_back(json_of(junction));
    }
  }
  return share;
}

/// Adds to the report which inputs share junctions, and so bake otherwise than they would alone.
void report_sharing(std::span<const Job> jobs, std::span<const size_t> members,
                    std::span<const Meetings> meetings, const JunctionSurvey& survey,
                    Json& findings) {
  std::vector<std::vector<size_t>> sharers(survey.file.junctions.size());
  for (size_t member = 0; member < members.size(); ++member) {
    for (const mesh::Junction* junction : meetings[member])
      sharers[junction - survey.file.junctions.data()].push_back(members[member]);
  }
  std::map<std::vector<size_t>, size_t> counts;
  for (const std::vector<size_t>& group : std::span(sharers).subspan(survey.given)) {
    if (group.size() > 1) ++counts[group];
  }
  for (const auto& [group, count] : counts) {
    Json inputs;
    for (const size_t job : group) inputs.push_back(jobs[job].subject().string());
    findings["mrm"]["shared_junctions"].push_back(
        Json::Object{{"inputs", inputs}, {"junctions", count}});
  }
}

void hand_out_junctions(std::vector<Job>& jobs, Expansion& expansion) {
  FileReader& files = expansion.files;
  std::vector<std::vector<mesh::Border>> borders(jobs.size());
  parallel_for(jobs.size(), [&](size_t i) { borders[i] = borders_of(jobs[i], files); });
  JunctionSurvey survey;
  // With a placeholder in its name, --junctions is not the same file for all.
  std::map<std::optional<Path>, std::vector<size_t>> by_given;
  for (size_t i = 0; i < jobs.size(); ++i) {
    survey.add(borders[i], std::vector(borders[i].size(), jobs[i].subject()));
    by_given[jobs[i].options.find(junctions)].push_back(i);
  }
  for (const auto& group : by_given) {
    const std::vector<size_t>& members = group.second;
    try {
      survey.find(given_junctions(files, jobs[members.front()].options),
                  saves_open_borders(jobs.front().options));
    } catch (const Error&) {
      continue;  // Each job reads that file too, and fails.
    }
    std::vector<Meetings> meetings(members.size());
    parallel_for(members.size(), [&](size_t member) {
      Job& job = jobs[members[member]];
      const std::vector<mesh::Border>& own = borders[members[member]];
      meetings[member] = meetings_of(own, survey);
      job.options.set(shared_junctions, share_of(job, own, meetings[member], survey));
    });
    report_sharing(jobs, members, meetings, survey, expansion.findings);
  }
}

}  // namespace

const Option<Json> shared_junctions{{.name = "shared junctions"}, nullptr, from_value<Json>};

void expand(Expansion& expansion) {
  std::vector<Job> jobs = list_clip_folders(expansion);
  const OptionValues& options = expansion.job.batch.front().options;
  if (jobs.size() > 1 && options.get(match_inputs) && options.get(find_shared)) {
    // One file for them all is the first job's to write.
    for (Job& job : std::span(jobs).subspan(1)) {
      if (job.options.find(save_junctions) == options.find(save_junctions)) {
        job.options.unset(save_junctions);
      }
    }
    if (expansion.put_off(jobs)) return;
    hand_out_junctions(jobs, expansion);
  } else if (options.get(lod_layout) == LodLayout::files && expansion.put_off(jobs)) {
    return;
  }
  for (Job& job : jobs) {
    add_with_textures(expansion, with_level_files(std::move(job), expansion.files));
  }
}

JunctionFile junctions_for(Bake& bake, const Character& character,
                           std::span<const mesh::Border> borders) {
  const OptionValues& options = bake.options;
  JunctionFile file = given_junctions(bake.files, options);
  std::string warning;
  if (const std::optional<Json> share = options.find(shared_junctions)) {
    if (const Json* misfit = share->find("misfit"))
      fail(ErrorKind::invalid, "{}", misfit->string());
    warning = share->at("warning").string();
    file.junctions.clear();
    for (const Json& each : share->at("junctions").array())
      file.junctions.push_back(junction_of(each));
  } else {
    JunctionSurvey survey;
    if (options.get(find_shared)) survey.add(borders, character.sources);
    survey.find(std::move(file), saves_open_borders(options));
    warning = survey.check_fit(character.sources, borders, options.get(match_inputs));
    file = std::move(survey.file);
  }
  if (!warning.empty()) bake.warn(bake.input(), warning);
  return file;
}

}  // namespace kiln::mrm
