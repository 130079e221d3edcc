#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <mutex>
#include <set>
#include <thread>

#include "kiln/core/parallel.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/builder.hpp"
#include "kiln/pipelines/engine/runners/worker_pool.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// The engine and its workers, with a recipe that does whatever its input says.
namespace kiln::test {
namespace {

using namespace std::chrono_literals;

void crash() {
  std::signal(SIGSEGV, SIG_DFL);  // Past Catch2's handler.
  std::raise(SIGSEGV);
}

/// Until `done`, or for half a minute.
bool wait_until(const std::function<bool()>& done) {
  for (int i = 0; i < 3000 && !done(); ++i) std::this_thread::sleep_for(10ms);
  return done();
}

/// Whether so many threads come to be in one loop at once.
bool gathers_threads(size_t count) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto all_there = [&] {
    const std::lock_guard lock(mutex);
    seen.insert(std::this_thread::get_id());
    return seen.size() >= count;
  };
  parallel_for(count, [&](size_t) { wait_until(all_there); });
  return seen.size() == count;
}

void obey(Bake& bake) {
  static bool is_spoilt = false;
  const std::string order(text_of(bake.files.read(bake.input())));
  bake.outputs.write(bake.job.output, bytes_of(order));
  bake.stats["worker"] = getpid();
  if (order == "crash" || is_spoilt) crash();
  if (order == "spoil the worker") is_spoilt = true;
  if (order == "exit") _exit(0);
  if (order == "hang") wait_until([] { return false; });
  if (order == "use 4 threads") bake.stats["gathered"] = gathers_threads(4);
  if (order.starts_with("edit")) std::ofstream(bake.input()) << "edited";
  if (order == "edit and read again") bake.files.read(bake.input());
  if (order.starts_with("take ")) {
    const Bytes memory(std::stoul(order.substr(5)) << 20, 1);
    std::this_thread::sleep_for(300ms);
    bake.stats["byte"] = hash_content(memory)[0] & 1;
  }
}

const std::vector<Recipe> obeying_tools{{.name = "obey", .bake = obey}};

struct RunSettings {
  Path cache;
  Budget budget;
};

struct Bench : Sandbox {
  /// Job N reads the file N, and writes out/N.
  std::vector<JobResult> run_orders(const Names& orders, const RunSettings& settings,
                                    bool keeps_records = true) const {
    Plan plan{.project = {keeps_records ? *this / "out" : Path()}};
    for (const std::string& order : orders) {
      const std::string name = std::to_string(plan.jobs.size());
      write(name, order);
      plan.jobs.push_back(
          {.tool = "obey", .inputs = {*this / name}, .output = *this / "out" / name});
    }
    WorkerPool pool(settings.budget, obeying_tools, forked_workers(obeying_tools, disk()));
    const BuildResult built =
        engine::Builder(obeying_tools, disk(), pool).build(plan, {.cache = settings.cache});
    std::vector<JobResult> results;
    results.reserve(built.jobs.size());
    for (const EndedJob& ended : built.jobs) results.push_back(ended.result);
    return results;
  }
};

Names outcomes(const std::vector<JobResult>& results) {
  Names names;
  for (const JobResult& result : results) {
    names.emplace_back(result.error ? name_of(result.error->kind) : name_of(result.status));
  }
  return names;
}

}  // namespace

TEST_CASE("workers: a crash fails its job alone, and leaves nothing of it") {
  const Bench bench;
  const RunSettings settings{.budget = {.threads = GENERATE(1, 3)}};
  const auto results =
      bench.run_orders({"a", "crash", "b", "exit", "c"}, settings, GENERATE(true, false));
  CHECK(outcomes(results) == Names{"baked", "crash", "baked", "crash", "baked"});
  CHECK(
      results[1].error.value_or(JobResult::Failure()).message.starts_with((bench / "1").string()));
  CHECK(bench.files() == Names{"0", "1", "2", "3", "4", "out/0", "out/2", "out/4"});
}

TEST_CASE("workers: among many quick jobs, a crash loses none that was handed out early") {
  const Bench bench;
  Names orders(300, "quick");
  Names expected(orders.size(), "baked");
  for (const size_t job : {100, 101, 200}) orders[job] = expected[job] = "crash";
  CHECK(outcomes(bench.run_orders(orders, {.budget = {.threads = 2}})) == expected);
}

TEST_CASE("workers: one does many jobs, and a job is not blamed for what another did to it") {
  const Bench bench;
  const auto results =
      bench.run_orders({"a", "spoil the worker", "b", "c"}, {.budget = {.threads = 1}});
  REQUIRE(outcomes(results) == Names(4, "baked"));
  const auto worker = [&](size_t job) { return results[job].stats().at("worker").integer(); };
  CHECK(worker(0) == worker(1));
  CHECK(worker(1) != worker(2));
  CHECK(worker(2) == worker(3));
}

TEST_CASE("workers: a job past its time fails alone") {
  const Bench bench;
  const auto results =
      bench.run_orders({"hang", "a"}, {.budget = {.threads = 1, .seconds = 2}}, false);
  CHECK(outcomes(results) == Names{"timeout", "baked"});
  CHECK(bench.files() == Names{"0", "1", "out/1"});
}

TEST_CASE(
    "workers: jobs that fit the memory one by one all get done, and one that does not fails") {
  const Bench bench;
  const auto results = bench.run_orders({"take 60", "take 60", "take 200", "take 60"},
                                        {.budget = {.threads = 4, .memory = 100 << 20}});
  CHECK(outcomes(results) == Names{"baked", "baked", "limit", "baked"});
}

TEST_CASE("workers: the last job gets the threads that the others leave") {
  const Bench bench;
  const auto results =
      bench.run_orders({"use 4 threads", "a", "b", "c"}, {.budget = {.threads = 4}});
  CHECK(results[0].stats().at("gathered").boolean());
}

TEST_CASE("engine: an input that is edited during its bake poisons no entry") {
  const Bench bench;
  const RunSettings settings{.cache = bench / "cache"};
  CHECK(outcomes(bench.run_orders({"edit"}, settings)) == Names{"baked"});
  REQUIRE(bench.text("0") == "edited");
  CHECK(outcomes(bench.run_orders({"edited"}, settings)) == Names{"baked"});
  CHECK(bench.text("out/0") == "edited");
  CHECK(outcomes(bench.run_orders({"edit"}, settings)) == Names{"cached"});
  CHECK(bench.text("out/0") == "edit");
  CHECK(outcomes(bench.run_orders({"edit and read again"}, settings)) == Names{"io"});
}

}  // namespace kiln::test
