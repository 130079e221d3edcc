#include "kiln/pipelines/engine/runners/slurm/chunk.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <map>
#include <random>

#include "kiln/formats/versions/library_versions.hpp"
#include "kiln/pipelines/engine/runners/crew.hpp"
#include "kiln/pipelines/engine/store/wire.hpp"

namespace kiln {
namespace {

/// A `Job`, with names in place of its pointers.
struct PortableJob {
  uint64_t index = 0;
  Job job;
  std::string tool;
  int version = 0;
  std::vector<std::pair<std::string, std::vector<std::string>>> options;
  std::vector<std::string> left_to_others;
  std::optional<uint64_t> company;

  static auto fields(auto& self) {
    auto& job = self.job;
    return std::tie(self.index, self.tool, self.version, self.options, self.left_to_others,
                    self.company, job.inputs, job.name, job.output, job.extension, job.awaited,
                    job.output_files, job.side_inputs, job.searched);
  }
};

struct Chunk {
  std::string libraries;
  Path working_folder;
  Policy policy;
  Budget budget;
  std::vector<std::vector<Path>> companies;
  std::vector<PortableJob> jobs;

  static auto fields(auto& self) {
    return std::tie(self.libraries, self.working_folder, self.policy, self.budget, self.companies,
                    self.jobs);
  }
};

[[noreturn]] void refuse_other_kiln() {
  fail(ErrorKind::unsupported,
       "this node has another version of Kiln, or of a library, than the machine that submits");
}

Chunk read_chunk(const Path& path) {
  const std::optional<Bytes> bytes = wire::unseal(Descriptor(path, O_RDONLY));
  if (!bytes) fail(ErrorKind::io, "{}: this node finds it missing or damaged", path.string());
  if (wire::decode<std::string>(*bytes) != library_versions()) refuse_other_kiln();
  return wire::decode<Chunk>(*bytes);
}

std::vector<Job> jobs_of(const Chunk& chunk, RecipeList recipes) {
  std::vector<std::shared_ptr<Company>> companies;
  for (const std::vector<Path>& inputs : chunk.companies) {
    companies.emplace_back(std::make_shared<Company>())->inputs = inputs;
  }
  std::vector<Job> jobs;
  for (const PortableJob& portable : chunk.jobs) {
    Job& job = jobs.emplace_back(portable.job);
    job.recipe = &find_recipe(recipes, portable.tool);
    if (job.recipe->version != portable.version) refuse_other_kiln();
    const OptionList options = options_of(*job.recipe);
    for (const auto& [name, texts] : portable.options) {
      job.options.resolve(find_option(options, name), texts);
    }
    for (const std::string& name : portable.left_to_others) {
      job.left_to_others.push_back(&find_option(options, name));
    }
    if (portable.company) job.company = companies.at(*portable.company);
  }
  return jobs;
}

/// What Slurm has allotted, which it does not always enforce.
int allotted_threads() {
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}) {
    if (const char* text = std::getenv(name)) return parse_integer(text, {1, 1 << 16});
  }
  return 0;
}

}  // namespace

Bytes encode_chunk(const Stage& stage, std::span<const size_t> jobs) {
  Chunk chunk{library_versions(), std::filesystem::current_path(), stage.policy, stage.budget};
  chunk.policy.reach = Policy::Reach::bake;
  std::map<const Company*, size_t> companies;
  for (const size_t index : jobs) {
    const Job& job = stage.all_jobs[index];
    PortableJob& portable = chunk.jobs.emplace_back(
        PortableJob{index, job, std::string(job.recipe->name), job.recipe->version});
    for (const OptionSpec* option : options_of(*job.recipe)) {
      const std::span<const std::string> texts = job.options.texts(*option);
      if (!texts.empty()) portable.options.push_back({option->name, {texts.begin(), texts.end()}});
      if (!writes(job, *option)) portable.left_to_others.push_back(option->name);
    }
    if (!job.company) continue;
    const auto [company, is_new] = companies.try_emplace(job.company.get(), companies.size());
    if (is_new) chunk.companies.push_back(job.company->inputs);
    portable.company = company->second;
  }
  return wire::seal(wire::encode(chunk));
}

bool run_chunk(const Path& chunk_path, RecipeList recipes) {
  Chunk chunk = read_chunk(chunk_path);
  const std::vector<Job> jobs = jobs_of(chunk, recipes);
  // A node that Slurm has given up may still be at work on the same chunk.
  std::random_device random;
  const Path results_path =
      results_folder(chunk_path) / fmt::format("{:08x}{:08x}", random(), random());
  const Descriptor results(results_path, O_WRONLY | O_CREAT | O_EXCL);
  std::filesystem::current_path(chunk.working_folder);

  bool all_done = true;
  const auto write_down = [&](size_t job, const Settlement& settlement) {
    all_done = all_done && settlement.result.is_done();
    if (!results.write(wire::seal(wire::encode(std::tie(chunk.jobs[job].index, settlement))))) {
      fail(ErrorKind::io, "{}: cannot be written: {}", results_path.string(),
           describe_errno(errno));
    }
  };
  const Crew crew{jobs, chunk.policy, [](size_t) { return std::nullopt; }, write_down};
  chunk.budget.threads = allotted_threads();
  Pool pool = make_pool(crew, chunk.budget);
  for (size_t job = 0; job < jobs.size(); ++job) pool.add(job);
  pool.run();
  return all_done;
}

}  // namespace kiln
