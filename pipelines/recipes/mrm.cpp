#include <cmath>

#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/mrm_junctions.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

using mesh::MultiMesh;

constexpr int most_levels = 100;
constexpr Range<double> ratio_range{1e-6, 1};

std::vector<double> parse_ratios(std::string_view text) {
  std::vector<double> ratios;
  for (const std::string_view part : split(text, ',')) {
    ratios.push_back(
        parse_number(part.substr(std::min(part.size(), part.find_first_not_of(' '))), ratio_range));
  }
  if (!are_level_ratios(ratios) || ratios.size() > most_levels) {
    refuse("expected up to {} ratios that fall from 1, such as 1,0.5,0.25, but found '{}'",
           most_levels, text);
  }
  return ratios;
}

const auto levels =
    integer_option("levels", 10, {1, most_levels}, "Levels of detail, the source included.");
const auto min_ratio =
    number_option("min-ratio", 0.1, ratio_range,
                  "The last level's share of the triangles. The others are evenly spaced.");
const Option<std::vector<double>> ratios_option{
    {.name = "ratios",
     .value_name = "1,R,R...",
     .help = "Each level's share, in place of --levels and --min-ratio."},
    parse_ratios};
const auto max_bones =
    integer_option("max-bones", 4, {1, 32}, "The most bones that move one vertex.");
const auto junctions =
    input_option("junctions", "Fit the parts to the junctions saved in this file.");
const auto save_junctions =
    output_option("save-junctions", {},
                  "Write the junctions as JSON, for parts that are baked later.")
        .for_all_inputs();
const auto save_open =
    toggle_option("save-open-borders", true,
                  "With --save-junctions, a loop that no other part shares is a junction too.");
const auto tolerance = number_option(
    "junction-tolerance", std::nullopt, {1e-12, 1e6},
    "How far apart two borders may be and still snap; by default 1e-5 of the model's size.");
const auto find_shared = toggle_option(
    "find-junctions", true, "Seal the borders that parts share. Saved junctions hold either way.");
const auto match_inputs =
    toggle_option("match-inputs", true, "Look for junctions between separate inputs.");
const auto lod_out = output_option("lod-out", glb_extension(),
                                   "Also write the levels as plain meshes, with MSFT_lod.");

std::vector<double> level_ratios(const OptionValues& options) {
  if (options.has(ratios_option)) return options.get(ratios_option);
  const double least = parse_number(options.text(min_ratio), ratio_range);
  const int steps = options.get(levels) - 1;
  std::vector<double> ratios{1};
  // Rounded, so that the default levels are the very ones that --ratios 1,0.9,0.8... names.
  for (int step = 1; step <= steps; ++step) {
    ratios.push_back(std::round(std::lerp(1e12, least * 1e12, 1.0 * step / steps)) / 1e12);
  }
  return ratios;
}

void check(const Job& job) {
  const OptionValues& options = job.options;
  if (options.has(ratios_option) && (options.has(levels) || options.has(min_ratio))) {
    refuse("--ratios takes the place of --levels and --min-ratio; give one or the other");
  }
  if (!are_level_ratios(level_ratios(options))) {
    refuse("--min-ratio must be below 1 if there are several levels");
  }
  if (options.has(save_junctions) && !options.get(find_shared)) {
    refuse("--save-junctions has nothing to save with --no-find-junctions");
  }
}

/// Separate inputs may be parts of one character, so each job reads them all.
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

/// What `--junctions` names, or else no junctions and the levels asked for.
JunctionFile given_junctions(Bake& bake) {
  const OptionValues& options = bake.options;
  const std::vector<double> asked = level_ratios(options);
  const std::optional<Path> path = options.find(junctions);
  if (!path) return {asked};
  const Bytes bytes = bake.files.read(*path);
  return concerning(path->string(), [&] {
    JunctionFile file = read_junction_file(bytes);
    if ((options.has(ratios_option) || options.has(levels) || options.has(min_ratio)) &&
        asked != file.ratios) {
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

std::vector<MultiMesh> reduce_parts(Bake& bake, Character& character,
                                    const JunctionSurvey& survey) {
  constexpr size_t poses_from_clips = 4;
  mesh::Model& model = character.model;
  const std::vector<mesh::Border> borders =
      survey_borders(model, bake.options.find(tolerance).value_or(0));
  survey.check_fit(character, borders, bake.options.get(match_inputs), bake);
  std::vector<std::vector<mesh::Seal>> seals;
  for (uint32_t i = 0; i < borders.size(); ++i) {
    Warnings warnings;
    const std::vector<mesh::Fit> fits = fit_junctions(borders[i], survey.file.junctions);
    seals.push_back(concerning(character.sources[i].string(),
                               [&] { return snap(model, i, borders[i], fits, warnings); }));
    bake.warn(character.sources[i], warnings);
  }
  const auto globals = telling_poses(model, poses_from_clips, true);
  std::vector<MultiMesh> parts(model.meshes.size());
  parallel_for(parts.size(), [&](size_t i) {
    const mesh::Mesh& part = model.meshes[i];
    parts[i] = build_multi_mesh(part, survey.file.ratios, poses_for_reduction(model, part, globals),
                                seals[i]);
  });
  return parts;
}

void warn_of_missed_targets(Bake& bake, const Path& source, const std::string& name,
                            const MultiMesh& part) {
  const auto missed = std::ranges::find(part.levels, false, &mesh::Level::is_on_target);
  if (missed == part.levels.end()) return;
  std::string_view cause =
      "no further collapse would keep its surface whole, its handles open and its faces unflipped";
  if (missed->triangle_count() <= 4) cause = "a closed part keeps its last four";
  if (!part.junctions.empty()) cause = "its junctions come first";
  bake.warn(source, fmt::format("part '{}' has {} at level {}, not {}: {}", name,
                                counted(missed->triangle_count(), "triangle"),
                                missed - part.levels.begin(), missed->target, cause));
}

Json describe(const std::string& name, const MultiMesh& part) {
  Json json = Json::Object{{"name", name},
                           {"points", part.points.size()},
                           {"slots", part.slots},
                           {"junctions", part.junctions.size()}};
  for (const mesh::Level& level : part.levels) {
    json["levels"].push_back(Json::Object{{"triangles", level.triangle_count()},
                                          {"target", level.target},
                                          {"points", level.points},
                                          {"error", level.error}});
  }
  return json;
}

void write_outputs(Bake& bake, const mesh::Model& model, std::span<const MultiMesh> parts,
                   const JunctionFile& used) {
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) { gltf::write_mrm(model, parts, sink); });
  if (const std::optional<Path> path = bake.options.find(lod_out)) {
    bake.outputs.write(*path, [&](ByteSink& sink) { gltf::write_lods(model, parts, sink); });
  }
  if (const std::optional<Path> path = bake.options.find(save_junctions);
      path && writes(bake.job, save_junctions)) {
    bake.outputs.write(*path, [&](ByteSink& sink) { write_junction_file(used, sink); });
  }
  if (!bake.options.has(preview_option)) return;
  std::vector<mesh::Exhibit> exhibits;
  exhibits.reserve(used.ratios.size());
  for (size_t level = 0; level < used.ratios.size(); ++level) {
    exhibits.push_back(
        exhibit_of(gltf::model_at_level(model, parts, level), fmt::format("level {}", level)));
  }
  write_preview(bake, draw_exhibits(exhibits, read_paints(bake, model), 5));
}

void bake_mrm(Bake& bake) {
  SharedSurvey survey;
  if (bake.job.company) survey = survey_once(bake, bake.options.find(junctions), survey_company);
  Character character = read_parts(bake, bake.job.inputs, Textures::read);
  if (!survey) survey = survey_alone(bake, character);
  const std::vector<MultiMesh> parts = reduce_parts(bake, character, *survey);
  write_outputs(bake, character.model, parts, survey->file);
  std::set<const mesh::Junction*> met;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string& name = character.model.meshes[i].name;
    warn_of_missed_targets(bake, character.sources[i], name, parts[i]);
    bake.stats["parts"].push_back(describe(name, parts[i]));
    met.insert(parts[i].junctions.begin(), parts[i].junctions.end());
  }
  bake.stats["ratios"] = Json::array_of(survey->file.ratios);
  bake.stats["junctions"] = met.size();
}

}  // namespace

Recipe mrm_recipe() {
  return {.name = "mrm",
          .summary = "Bake levels of detail that blend without a pop, in parts that stay sealed",
          .examples = {"knight.glb -o knight_mrm.glb --preview levels.png",
                       "rock.obj -o rock.glb --ratios 1,0.5,0.25 --lod-out rock_lods.glb",
                       "torso.fbx leg.fbx -o baked --save-junctions body.json",
                       "boot.fbx -o baked --junctions body.json"},
          .inputs = Recipe::Inputs::joinable,
          .input_extensions = model_extensions(),
          .output_extensions = glb_extension(),
          .options = {&levels, &min_ratio, &ratios_option, &max_bones, &junctions, &save_junctions,
                      &save_open, &tolerance, &find_shared, &match_inputs, &lod_out, &scale_option},
          .check = check,
          .plan = plan,
          .bake = bake_mrm,
          .overrides = {&levels, &min_ratio, &scale_option}};
}

}  // namespace kiln
