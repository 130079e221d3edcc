#include "kiln/pipelines/recipes/common/equal_profiles.hpp"

#include "kiln/pipelines/recipes/common/encoding.hpp"

namespace kiln {
namespace {

bool is_for_gpu(const std::string& extension) {
  const std::optional<Container> container = container_for(extension);
  return container && is_gpu_container(*container);
}

bool has_side_output_for_gpu(const Job& job, const OptionList& options) {
  bool found = false;
  job.options.for_each_path(options, [&](const OptionSpec& option, const std::string& path) {
    found = found || (option.kind == OptionKind::output_path && is_for_gpu(extension_of(path)));
  });
  return found;
}

}  // namespace

void settle_profile(Job& job, const OptionList& options, ProfileUse use) {
  const std::optional<Profile> profile = job.options.find(profile_option);
  if (!profile) return;
  const auto spell_as_desktop = [&] { job.options.parse(profile_option, "desktop"); };
  if (use == ProfileUse::models) {
    if (profile == Profile::mobile) spell_as_desktop();
    return;
  }
  if (use == ProfileUse::textures && has_side_output_for_gpu(job, options)) return;
  const bool has_format = job.options.has(format_option);
  if (!is_for_gpu(job.extension) || (use == ProfileUse::tables && !has_format)) {
    return job.options.unset(profile_option);
  }
  // Beside a format, all profiles fit the blocks alike, and only the web's packs a KTX2.
  const bool packs =
      use == ProfileUse::textures && profile == Profile::web && job.extension == "ktx2";
  if (has_format && !packs) spell_as_desktop();
}

}  // namespace kiln
