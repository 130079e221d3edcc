#include "kiln/tools/cli/watch.hpp"

#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/source_watch.hpp"
#include "kiln/tools/cli/execute.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

void check_call(const ManifestCall& call, const OptionValues& options) {
  const Project project{.folder = output_folder_of(call, disk()), .is_whole = true};
  if (shared::build_settings(options, project).mode != Mode::bake) {
    refuse("--watch bakes, which --dry-run and --check must not");
  }
  shared::slurm_settings(options, project);
  const Path manifest = manifest_of(call, disk());
  if (!disk().exists(manifest)) refuse("{}: no such file", manifest.string());
}

std::string describe_change(const std::set<Path>& paths) {
  // An editor's temporary files are gone by now, and are no news.
  const auto is_there = [](const Path& path) { return disk().exists(path); };
  const auto there = static_cast<size_t>(std::ranges::count_if(paths, is_there));
  if (paths.empty()) return "many files have changed";
  const Path& named = there > 0 ? *std::ranges::find_if(paths, is_there) : *paths.begin();
  const size_t others = (there > 0 ? there : paths.size()) - 1;
  return fmt::format("'{}'{} {}", named.string(),
                     others > 0 ? fmt::format(" and {} more have", others) : " has",
                     there > 0 ? "changed" : "gone");
}

void build_once(const std::function<Plan(FileReader&)>& make_plan, OptionValues& options,
                SourceWatch& sources, Console& console) {
  FileReader files(disk());
  Plan plan;
  try {
    plan = make_plan(files);
  } catch (const std::runtime_error& error) {
    sources.add(files.record());
    return console.error(error.what());
  }
  try {
    sources.add(plan, shared::build_settings(options, plan.project));
    execute(plan, options, console, [&](const BuildResult& built) {
      options.unset(shared::force);
      sources.add(built);
    });
  } catch (const UsageError& error) {
    sources.add_refused(plan);
    console.error(error.what());
  } catch (const Error& error) {
    // To go on with some folders unwatched would lose changes in silence.
    if (error.kind() == ErrorKind::limit) throw;
    console.error(error.what());
  }
}

}  // namespace

void watch_manifest(const ManifestCall& call, const std::function<Plan(FileReader&)>& make_plan,
                    OptionValues options, Console& console) {
  check_call(call, options);
  SourceWatch sources(disk());
  while (true) {
    sources.begin(manifest_of(call, disk()));
    build_once(make_plan, options, sources, console);
    console.note("waiting for changes");
    console.note(describe_change(sources.await_change()));
  }
}

}  // namespace kiln
