#include "kiln/pipelines/recipes/common/texture_jobs.hpp"

#include <map>

#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/models/pictures/orders.hpp"
#include "kiln/formats/textures/picture_header.hpp"
#include "kiln/pipelines/recipes/common/encoding.hpp"

namespace kiln {
namespace {

using pictures::Format;
using pictures::Order;
using pictures::Treatment;

constexpr std::string_view helper_name = "model-texture";
constexpr const char* result_extension = ".texture";

const auto max_texture_size_option =
    integer_option("max-size", std::nullopt, {1, max_image_side},
                   "Shrink textures, in proportion, until no side is longer.");

const Option<Treatment> treatment_option{{.name = "treatment"}, nullptr, from_value<Treatment>};

std::string file_name_of(const scene::Scene& model, const Order& order) {
  std::vector<ContentHash> contents;
  contents.reserve(order.sources.size());
  for (const uint32_t source : order.sources) {
    contents.push_back(hash_content(model.pictures[source].bytes));
  }
  return hex_of(wire::hash(std::tie(contents, order.treatment))) + result_extension;
}

/// The warnings go into the output, for each model to give as its own.
void bake_model_texture(Bake& bake) {
  std::vector<Bytes> files;
  files.reserve(bake.job.inputs.size());
  for (const Path& path : bake.job.inputs) {
    std::optional<Bytes> file = bake.files.read_if_present(path);  // In any letter case.
    files.push_back(file ? std::move(*file) : bake.files.read(path));
  }
  const std::vector<ByteView> sources(files.begin(), files.end());
  bake.outputs.write(bake.job.output,
                     wire::encode(treat(sources, bake.options.get(treatment_option))));
}

struct Footprint {
  uint64_t bytes = 0;
  uint64_t gpu_bytes = 0;
};

Footprint footprint_of(const scene::Scene& model) {
  std::set<uint32_t> drawn;  // A fallback is not loaded beside its picture.
  for (const scene::Material& material : model.materials) {
    for (const scene::TextureUse& use : material.textures) drawn.insert(use.picture);
  }
  Footprint total;
  for (const scene::Picture& picture : model.pictures) total.bytes += picture.bytes.size();
  for (const uint32_t picture : drawn) {
    const std::optional<PictureHeader> header = read_picture_header(model.pictures[picture].bytes);
    total.gpu_bytes += header ? header->gpu_bytes : 0;
  }
  return total;
}

}  // namespace

const Option<Format> textures_option =
    choice_option<Format>("textures",
                          {{"keep", Format::keep},
                           {"png", Format::png},
                           {"jpeg", Format::jpeg},
                           {"webp", Format::webp},
                           {"uastc", Format::uastc}},
                          "The format of the textures: by default keep, webp under --profile web, "
                          "and else uastc under a profile.",
                          Default::none);
const Option<int> texture_loss_option =
    integer_option("lossy", std::nullopt, {1, 100},
                   "The quality of webp and jpeg, in place of Kiln's own choice.");

OptionList texture_options() {
  return {&textures_option, &max_texture_size_option, &texture_loss_option, &quality_option,
          &profile_option};
}

pictures::Settings picture_settings_of(const Job& job) {
  const std::optional<Profile> profile = job.options.find(profile_option);
  Format usual = Format::keep;
  if (profile) usual = profile == Profile::web ? Format::webp : Format::uastc;
  const Format format = job.options.find(textures_option).value_or(usual);
  const bool can_be_lossy = format != Format::png && format != Format::uastc;
  return {.format = format,
          .max_size = job.options.find(max_texture_size_option).value_or(0),
          .lossy = can_be_lossy ? job.options.find(texture_loss_option).value_or(0) : 0,
          .quality = job.options.get(quality_option)};
}

Recipe with_texture_jobs(Recipe recipe) {
  for (const OptionSpec* option : texture_options()) {
    if (std::ranges::count(recipe.options, option->name, &OptionSpec::name) == 0) {
      recipe.options.push_back(option);
    }
  }
  recipe.helpers.push_back({.name = helper_name,
                            .internal_options = {&treatment_option},
                            .bake = bake_model_texture,
                            .ignores_names = true});
  return recipe;
}

bool converts_textures(const Job& job) {
  const pictures::Settings settings = picture_settings_of(job);
  const bool converts = settings.format != Format::keep || settings.max_size > 0;
  // Under a profile it may be meant for another platform.
  if (job.options.has(texture_loss_option) && !job.options.has(profile_option) &&
      (!converts || settings.lossy == 0)) {
    refuse("--lossy needs --textures webp or jpeg");
  }
  return converts;
}

void add_texture_jobs(Expansion& expansion, const scene::Scene& model, Job& job) {
  for (const Order& order : order_pictures(model, picture_settings_of(job)).orders) {
    if (!order.treatment) continue;
    Job encoding{.tool = std::string(helper_name),
                 .name = model.pictures[order.sources.front()].source,
                 .output = expansion.scratch_folder / file_name_of(model, order)};
    for (const uint32_t source : order.sources) {
      const Path& path = encoding.inputs.emplace_back(model.pictures[source].source);
      if (path.native().starts_with(expansion.scratch_folder.native()))
        encoding.needs.push_back({path});
    }
    encoding.options.set(treatment_option, to_value(*order.treatment));
    job.needs.push_back({encoding.output});
    expansion.add(std::move(encoding));
  }
}

void ship_scene_textures(Bake& bake, scene::Scene& model) {
  std::map<std::string, Bytes> made;
  for (const Need& need : bake.job.needs) {
    if (need.path.extension() == result_extension)
      made[need.path.filename()] = bake.files.read(need.path);
  }
  const auto supply = [&](const Order& order) {
    const auto found = made.find(file_name_of(model, order));
    if (found == made.end()) return treat(model, order);
    return wire::decode<pictures::Treated>(found->second);
  };
  const Footprint before = footprint_of(model);
  bake.warn(bake.job.subject(), ship_pictures(model, picture_settings_of(bake.job), supply));
  const Footprint after = footprint_of(model);
  bake.stats["textures"] = Json::Object{{"source_bytes", before.bytes},
                                        {"bytes", after.bytes},
                                        {"source_gpu_bytes", before.gpu_bytes},
                                        {"gpu_bytes", after.gpu_bytes}};
}

}  // namespace kiln
