#include "kiln/pipelines/recipes/pack/helpers.hpp"

#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"
#include "kiln/pipelines/recipes/pack/options.hpp"
#include "kiln/pipelines/recipes/pack/scenes/looks.hpp"

namespace kiln::pack {
namespace {

constexpr std::string_view guard_tool = "pack-guard";
constexpr std::string_view manifest_tool = "pack-manifest";

const auto text_to_write = text_option({.name = "text"});

void refuse_to_replace_a_pack(Expansion& expansion) {
  const Job& job = expansion.job.batch.front();
  const Path& archive = job.inputs.front();
  const Target& target = *job.options.get(target_option);
  if (!expansion.files.exists(archive)) return;
  try {
    const std::optional<ArchiveListing> listing = list_archive(archive);
    if (listing && listing->comment == add_on_comment(target)) return;
  } catch (const Error&) {
    // It is damaged, so only its staged files can tell whose it is.
    const Path staged = archive.parent_path() / staging_folder(target, archive.filename());
    if (expansion.files.exists(staged)) return;
  }
  refuse(
      "the add-on would replace '{}', which kiln-pack did not make for {}; choose another --name",
      archive.string(), target.name);
}

void write_text(Bake& bake) {
  bake.outputs.write(bake.job.output, bytes_of(bake.options.text(text_to_write)));
}

}  // namespace

Job guard_job(const Path& archive, const Target& target) {
  Job job{.tool = std::string(guard_tool), .name = archive, .inputs = {archive}};
  job.options.set(target_option, target.name);
  return job;
}

Job manifest_job(const Path& path, std::string text) {
  Job job{.tool = std::string(manifest_tool), .output = path};
  job.options.set(text_to_write, std::move(text));
  return job;
}

std::vector<Recipe> helper_recipes() {
  return {{.name = guard_tool,
           .output = Recipe::Output::none,
           .options = {&target_option},
           .expand = refuse_to_replace_a_pack},
          {.name = manifest_tool,
           .options = {&text_to_write},
           .bake = write_text,
           .needs_backup = [](const Job&, const Path&) { return true; }},
          look_recipe()};
}

}  // namespace kiln::pack
