#include "kiln/pipelines/recipes/mrm/inputs.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"

namespace kiln::mrm {
namespace {

using SharedSurvey = std::shared_ptr<const JunctionSurvey>;

/// What `--junctions` names, or else no junctions and the levels asked for.
JunctionFile given_junctions(Bake& bake) {
  const OptionValues& options = bake.options;
  const std::vector<double> asked = level_ratios(options);
  const std::optional<Path> path = options.find(junctions);
  if (!path) return {asked};
  const Bytes bytes = bake.files.read(*path);
  return concerning(path->string(), [&] {
    JunctionFile file = read_junction_file(bytes);
    if (asks_for_levels(options) && asked != file.ratios) {
      fail(ErrorKind::invalid,
           "its junctions are for the {} {}, not the {} asked for; leave the levels out to take "
           "the file's",
           counted(file.ratios.size(), "level"), Json::array_of(file.ratios).dump(), asked.size());
    }
    for (const mesh::Junction& junction : file.junctions) {
      for (const mesh::NamedVertex& vertex : junction.vertices) {
        if (std::cmp_less_equal(vertex.weights.size(), options.get(max_bones))) continue;
        fail(ErrorKind::invalid, "its junctions need --max-bones {} or more",
             vertex.weights.size());
      }
    }
    return file;
  });
}

Character read_parts(Bake& bake, std::span<const Path> paths, Textures textures) {
  Character character = read_character(bake, paths, textures);
  const int most = bake.options.get(max_bones);
  size_t cut = 0;
  for (mesh::Mesh& part : character.model.meshes) {
    const size_t count = limit_influences(part.points, most);
    // Vertices that differed only in their weakest bones are now one.
    if (mesh::Repairs counted_before; count > 0) mend(part, counted_before);
    cut += count;
  }
  if (cut > 0) {
    bake.warn(paths.front(),
              fmt::format("kept the {} strongest bones of {}; --max-bones keeps more", most,
                          counted(cut, "point")));
  }
  return character;
}

void find_junctions(Bake& bake, JunctionSurvey& survey) {
  survey.find(given_junctions(bake),
              bake.options.has(save_junctions) && bake.options.get(save_open));
}

SharedSurvey survey_alone(Bake& bake, const Character& character) {
  auto survey = std::make_shared<JunctionSurvey>();
  if (bake.options.get(find_shared))
    survey->add(character, bake.options.find(tolerance).value_or(0));
  find_junctions(bake, *survey);
  return survey;
}

SharedSurvey survey_company(Bake& bake) {
  auto survey = std::make_shared<JunctionSurvey>();
  for (const Path& path : bake.job.company->inputs) {
    // Each input's own job has the word on its warnings and its faults.
    Bake quiet{bake.job, bake.options, bake.files, bake.outputs};
    try {
      survey->add(read_parts(quiet, {&path, 1}, Textures::skipped),
                  bake.options.find(tolerance).value_or(0));
    } catch (const Error&) {
      continue;
    }
  }
  find_junctions(bake, *survey);
  return survey;
}

/// What a company keeps.
struct Findings {
  SharedSurvey survey;
  std::optional<Path> given;
  ReadRecord reads;
};

/// Looks for all that `record` lists, and says whether just the same was found.
bool reads_alike(FileReader& files, const ReadRecord& record) {
  for (const ReadRecord::File& file : record.files) files.read_if_present(file.path);
  for (const Path& path : record.misses) files.read_if_present(path);
  return std::ranges::equal(files.record().files, record.files, [](const auto& a, const auto& b) {
    return a.path == b.path && a.hash == b.hash;
  });
}

/// The first job of a company surveys it. The others only read the same files, on which their
/// results depend too, and survey again if those have changed or other junctions are given.
SharedSurvey survey_company_once(Bake& bake) {
  const std::optional<Path> given = bake.options.find(junctions);
  Company& company = *bake.job.company;
  std::unique_lock lock(company.mutex);
  if (company.findings.has_value()) {
    const auto known = std::any_cast<Findings>(company.findings);
    lock.unlock();
    if (known.given == given && reads_alike(bake.files, known.reads)) return known.survey;
    lock.lock();
  }
  SharedSurvey fresh = survey_company(bake);
  company.findings = Findings{fresh, given, bake.files.record()};
  return fresh;
}

}  // namespace

void plan(std::vector<Job>& jobs) {
  if (jobs.size() < 2) return;
  const OptionValues& options = jobs.front().options;
  if (!options.get(match_inputs) || !options.get(find_shared)) return;
  const auto company = std::make_shared<Company>();
  std::set<Path> awaited;
  for (const Job& job : jobs) {
    company->inputs.push_back(job.inputs.front());
    awaited.insert(job.awaited.begin(), job.awaited.end());
  }
  for (Job& job : jobs) {
    job.company = company;
    job.side_inputs = company->inputs;
    job.awaited.assign(awaited.begin(), awaited.end());
    if (&job != jobs.data() && job.options.find(save_junctions) == options.find(save_junctions)) {
      job.left_to_others.push_back(&save_junctions);
    }
  }
}

Inputs read_inputs(Bake& bake) {
  // First, so that the job has read just what the company's survey did.
  SharedSurvey survey = bake.job.company ? survey_company_once(bake) : nullptr;
  Character character = read_parts(bake, bake.job.inputs, Textures::read);
  if (!survey) survey = survey_alone(bake, character);
  return {std::move(character), std::move(survey)};
}

}  // namespace kiln::mrm
