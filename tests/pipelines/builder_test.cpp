#include "kiln/pipelines/engine/builder.hpp"

#include <algorithm>
#include <deque>

#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/pipelines/engine/plan/manifest.hpp"
#include "kiln/pipelines/engine/store/witnesses.hpp"
#include "kiln/pipelines/engine/update_job.hpp"
#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/tests/support/memory_disk.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// Whole builds in memory, with no file and no process.
namespace kiln::test {
namespace {

constexpr std::array<std::string_view, 1> txt{"txt"};

Job copying(const Path& input, const Path& output, std::vector<Need> needs = {}) {
  return {.tool = "copy",
          .name = input,
          .inputs = {input},
          .output = output,
          .needs = std::move(needs)};
}

/// Each word of its input is a file to copy into the output folder. "+word" is a helper's to copy.
void expand_list(Expansion& expansion) {
  if (expansion.put_off(expansion.job.batch)) return;
  for (const Job& list : expansion.job.batch) {
    const Bytes text = expansion.files.read(list.inputs.front());
    for (const std::string_view word : split(text_of(text), ' ')) {
      if (word == "refuse") refuse("it says so");
      const bool is_helpers = word.starts_with('+');
      const Path input = word.substr(is_helpers ? 1 : 0);
      Job job = copying(input, list.output / input.filename());
      if (is_helpers) job.tool = "aside";
      expansion.add(std::move(job));
    }
  }
  expansion.findings["lists"] = expansion.job.batch.size();
}

const std::vector<Recipe> recipes{
    {.name = "copy", .input_extensions = txt, .output_extensions = txt},
    {.name = "list",
     .inputs = Recipe::Inputs::packs,
     .output = Recipe::Output::tree,
     .expand = expand_list,
     .helpers = {{.name = "aside"}}}};

/// Its bakes copy their input, with each "@file" replaced by that file or by "?". "fail" fails.
/// Expansions really run. Tasks and outcomes go through the bytes that a worker would see.
class FakeRunner final : public Runner {
 public:
  explicit FakeRunner(MemoryDisk& disk) : disk_(disk) {}

  Names ran;
  bool is_newest_first = false;
  /// All waiting tasks then read before any of them writes, as if they ran side by side.
  bool overlaps = false;

  void start(size_t ticket, Task task) override {
    waiting_.emplace(is_newest_first ? waiting_.begin() : waiting_.end(), ticket,
                     wire::decode<Task>(wire::encode(task)));
  }

  Outcomes wait() override {
    Outcomes outcomes;
    std::vector<std::string> texts;
    do {
      outcomes.emplace_back(waiting_.front().first,
                            run(waiting_.front().second, texts.emplace_back()));
      waiting_.pop_front();
    } while (overlaps && !waiting_.empty());
    for (size_t i = 0; i < outcomes.size(); ++i) {
      JobOutcome& outcome = outcomes[i].second;
      for (const JobResult::Output& output : outcome.result.outputs) {
        if (!disk_.exists(output.path) || disk_.text(output.path) != texts[i]) {
          disk_.write(output.path, texts[i]);
        }
        outcome.witnesses.push_back({output.path, disk_.stamp(output.path)});
      }
      outcome = wire::decode<JobOutcome>(wire::encode(outcome));
    }
    return outcomes;
  }

  bool is_idle() const override { return waiting_.empty(); }
  void drop_waiting() override { waiting_.clear(); }
  void cancel() override { waiting_.clear(); }

 private:
  JobOutcome run(const Task& task, std::string& text) {
    const Job& job = task.job;
    ran.push_back(job.is_expansion() ? "expand " + job.name : job.output.string());
    if (job.is_expansion()) return update_job(task, recipes, disk_, false).value();
    if (task.policy.mode == Mode::dry_run) return {{.reason = "it is out of date"}};
    FileReader files(disk_);
    for (const Path& path : task.failed_needs) files.hide(path);
    const auto read = [&](const Path& path) {
      return std::string(text_of(files.read_if_present(path).value_or(Bytes{'?'})));
    };
    const std::string input = read(job.inputs.front());
    for (const std::string_view word : split(input, ' ')) {
      text += (text.empty() ? "" : " ") +
              (word.starts_with('@') ? read(word.substr(1)) : std::string(word));
    }
    if (input == "fail") return {failed_with(ErrorKind::invalid, "it says so")};
    Probe probe(files);
    JobOutcome outcome{.result = {.status = Status::baked,
                                  .reason = "it is out of date",
                                  .misses = files.record().misses,
                                  .outputs = {{job.output}}},
                       .witnesses = find_witnesses(files.record(), probe)};
    for (const ReadRecord::File& file : files.record().files)
      outcome.result.reads.push_back(file.path);
    return outcome;
  }

  MemoryDisk& disk_;
  std::deque<std::pair<size_t, Task>> waiting_;
};

struct Rig {
  MemoryDisk disk;
  FakeRunner runner{disk};
  std::function<void()> after_each_job = [] {};
  size_t total = 0;
  engine::Builder builder{recipes,
                          disk,
                          runner,
                          {[this](size_t jobs) { total = jobs; },
                           [this](const Job&, const JobResult&) { after_each_job(); }}};
  BuildResult last;

  Rig(std::initializer_list<std::pair<const char*, const char*>> files) {
    for (const auto& [path, text] : files) disk.write(path, text);
  }

  /// What ran.
  Names build(const Plan& plan, const BuildSettings& settings = {},
              const std::stop_token& stop = {}) {
    runner.ran.clear();
    last = builder.build(plan, settings, stop);
    return runner.ran;
  }

  /// Each listed job, as "title status".
  Names report() const {
    Names lines;
    for (const EndedJob& ended : last.jobs) {
      lines.push_back(fmt::format("{} {}", ended.job.title(), name_of(ended.result.status)));
    }
    return lines;
  }
};

Job list(const Path& input, const Path& folder, std::vector<Need> needs = {}) {
  Job job = copying(input, folder, std::move(needs));
  job.tool = "list";
  return expansion_of({job});
}

/// Its inputs are plain names, or patterns of {out}.
Plan plan_of(std::string_view jobs) {
  Plan plan{.requests = parse_manifest(manifest(jobs), recipes).requests};
  for (Request& request : plan.requests) {
    request.write_base = "out";
    for (Request::Pattern& pattern : request.inputs) {
      if (!pattern.is_chained()) pattern.found = {input_named(pattern.text, pattern.text)};
    }
  }
  return plan;
}

}  // namespace

TEST_CASE("builder: jobs run after those that they need, and are reported as they were given") {
  Rig rig{{"a", "1"}};
  rig.runner.is_newest_first = GENERATE(false, true);
  const Plan plan{.jobs = {copying("o/c", "o/d", {{"o/c"}}), copying("o/b", "o/c", {{"o/b"}}),
                           copying("a", "o/b")}};
  CHECK(rig.build(plan) == Names{"o/b", "o/c", "o/d"});
  CHECK(rig.report() == Names{"o/d baked", "o/c baked", "o/b baked"});
  CHECK(rig.disk.text("o/d") == "1");
}

TEST_CASE("builder: called again, it runs only what a change reaches") {
  Rig rig{{"a", "1"}, {"b", "@side"}, {"o/old", ""}};
  const Plan plan{
      .jobs = {copying("a", "o/a"), copying("o/a", "o/aa", {{"o/a"}}), copying("b", "o/b")}};
  rig.build(plan);
  CHECK(rig.build(plan) == none);
  CHECK(rig.report() == Names{"o/a cached", "o/aa cached", "o/b cached"});
  rig.disk.write("a", "2");
  CHECK(rig.build(plan) == Names{"o/a", "o/aa"});
  rig.disk.write("a", "2");  // The same bytes come out.
  CHECK(rig.build(plan) == Names{"o/a"});
  rig.disk.write("SIDE", "here");
  CHECK(rig.build(plan) == Names{"o/b"});
  CHECK(rig.disk.text("o/b") == "here");
  rig.disk.write("o/aa", "edited");
  CHECK(rig.build(plan) == Names{"o/aa"});
  CHECK(rig.build(plan, {.force = true}).size() == 3);
}

TEST_CASE("builder: a failure skips what needs it, and an optional need then counts as missing") {
  Rig rig{{"a", "1"}, {"all", "@o/a"}};
  const Plan plan{.jobs = {copying("a", "o/a"), copying("o/a", "o/b", {{"o/a"}}),
                           copying("o/b", "o/c", {{"o/b"}}),
                           copying("all", "o/all", {{"o/a", true}})}};
  rig.build(plan);
  REQUIRE(rig.disk.text("o/all") == "1");
  rig.disk.write("a", "fail");
  rig.build(plan);
  CHECK(rig.report() == Names{"o/a failed", "o/b skipped", "o/c skipped", "o/all baked"});
  CHECK(rig.disk.text("o/a") == "1");
  CHECK(rig.disk.text("o/all") == "?");
  rig.disk.write("a", "1");
  rig.build(plan);
  CHECK(rig.disk.text("o/all") == "1");
}

TEST_CASE("builder: a job that has used another's output too early runs again, and no other does") {
  Rig rig{{"a", "@o/b"}, {"b", "1"}, {"c", "alone"}};
  rig.runner.overlaps = GENERATE(false, true);
  rig.runner.is_newest_first = GENERATE(false, true);
  const Plan plan{.jobs = {copying("a", "o/a"), copying("o/a", "o/aa", {{"o/a"}}),
                           copying("b", "o/b"), copying("c", "o/c")}};
  for (const char* text : {"1", "2"}) {
    rig.disk.write("b", text);
    const Names ran = rig.build(plan);
    CHECK(rig.disk.text("o/aa") == text);
    CHECK(std::ranges::count(ran, "o/aa") == 1);
    CHECK(std::ranges::count(ran, "o/b") == 1);
    CHECK(std::ranges::count(ran, "o/c") == (text[0] == '1' ? 1 : 0));
    CHECK(rig.report().front() == "o/a baked");
  }
  CHECK(rig.build(plan) == none);
}

TEST_CASE("builder: jobs that use each other's outputs unasked end, with a warning") {
  Rig rig{{"a", "@o/b"}, {"b", "@o/a"}};
  rig.build({.jobs = {copying("a", "o/a"), copying("b", "o/b")}});
  CHECK(rig.report() == Names{"o/a baked", "o/b baked"});
  REQUIRE(rig.last.warnings.size() == 1);
  CHECK(contains(rig.last.warnings[0], "run again"));
}

TEST_CASE("builder: an expansion gives way to its jobs, and is remembered") {
  Rig rig{{"l", "a +h b"}, {"a", "1"}, {"b", "2"}, {"h", "3"}, {"z", "4"}};
  const Plan plan = plan_of(R"({"tool": "list", "inputs": "l"}, {"tool": "copy", "inputs": "z"})");
  CHECK(rig.build(plan) == Names{"expand l", "out/a", "out/h", "out/b", "out/z.txt"});
  CHECK(rig.report() == Names{"out/a baked", "out/b baked", "out/z.txt baked"});
  CHECK(rig.total == 3);
  CHECK(rig.build(plan) == none);
  CHECK(rig.last.findings == Names{R"({"lists":1})"});
  rig.disk.write("l", "a z +h");
  rig.disk.write("h", "fail");
  CHECK(rig.build(plan) == Names{"expand l", "out/z", "out/h"});
  CHECK(rig.report() == Names{"out/a cached", "out/z baked", "out/h failed", "out/z.txt cached"});
}

TEST_CASE("builder: patterns and a dry run see an expansion's jobs") {
  Rig rig{{"l", "a.txt b.txt"}, {"a.txt", "1"}, {"b.txt", "2"}};
  const Plan plan =
      plan_of(R"({"tool": "copy", "inputs": "{out}/first/*", "output": "second/{stem}.txt"},
                               {"tool": "list", "inputs": "l", "output": "first"})");
  rig.build(plan, {.mode = Mode::dry_run});
  CHECK(rig.report() == Names{"out/second/a.txt skipped", "out/second/b.txt skipped",
                              "out/first/a.txt skipped", "out/first/b.txt skipped"});
  CHECK_FALSE(rig.disk.exists("out"));
  rig.build(plan);
  CHECK(rig.disk.text("out/second/b.txt") == "2");
}

TEST_CASE("builder: what an expansion refuses, or makes collide, is refused before any bake") {
  Rig rig{{"l", GENERATE("refuse", "a.txt")}, {"a.txt", "1"}};
  const Plan plan =
      plan_of(R"({"tool": "copy", "inputs": "a.txt"}, {"tool": "list", "inputs": "l"})");
  const std::string error = error_of([&] { rig.build(plan); });
  CHECK(contains(
      error, rig.disk.text("l") == "refuse"
                 ? "usage: it says so"
                 : "usage: job 1 (copy) of 'a.txt' and job 2 (list) of 'a.txt' would both write"));
  CHECK(rig.runner.ran == Names{"expand l"});
}

TEST_CASE("builder: an expansion that fails is reported, and stops only what needs it") {
  Rig rig{{"a", "1"}};
  rig.build({.jobs = {list("gone", "o"), copying("o/x", "y", {{"o/x"}}), copying("a", "b")}});
  CHECK(rig.report() == Names{"o failed", "y skipped", "b baked"});
  CHECK(rig.last.jobs[0].result.error.value().message == "gone: no such file");
}

TEST_CASE("builder: the graph grows by an expansion that had to wait") {
  Rig rig{{"l", "a b"}, {"a", "1"}, {"b", "2"}};
  const Plan plan{.jobs = {copying("o/b", "last", {{"o/b"}}), list("made", "o", {{"made"}}),
                           copying("l", "made")}};
  CHECK(rig.build(plan) == Names{"expand made", "made", "expand made", "o/a", "o/b", "last"});
  CHECK(rig.report() == Names{"last baked", "o/a baked", "o/b baked", "made baked"});
  CHECK(rig.total == 4);
  CHECK(rig.build(plan) == none);

  rig.disk.write("l", "a");  // Too late to refuse, it fails.
  rig.build(plan);
  CHECK(rig.report() == Names{"last skipped", "o failed", "made baked"});
  CHECK(contains(rig.last.jobs[1].result.error.value().message, "no job writes 'o/b'"));
}

TEST_CASE("builder: a stop skips the rest, and the next build resumes") {
  Rig rig{{"a", "1"}};
  const Plan plan{.jobs = {copying("a", "x"), copying("a", "y"), copying("y", "z", {{"y"}})}};
  std::stop_source stop;
  rig.after_each_job = [&] { stop.request_stop(); };
  CHECK(rig.build(plan, {}, stop.get_token()) == Names{"x"});
  CHECK(rig.report() == Names{"x baked", "y skipped", "z skipped"});
  CHECK(rig.last.was_cancelled);
  CHECK(rig.build(plan) == Names{"y", "z"});
}

TEST_CASE("builder: failing fast starts nothing more") {
  Rig rig{{"a", "1"}, {"bad", "fail"}};
  const Plan plan{.jobs = {copying("a", "x"), copying("bad", "y"), copying("a", "z"),
                           copying("x", "w", {{"x"}})}};
  CHECK(rig.build(plan, {.fail_fast = true}) == Names{"x", "y"});
  CHECK(rig.report() == Names{"x baked", "y failed", "z skipped", "w skipped"});
}

TEST_CASE("builder: a long chain of patterns is followed whichever way round it stands") {
  Rig rig{{"0.txt", "1"}};
  std::string jobs;
  for (int i = 200; i > 0; --i) {
    jobs += fmt::format(
        R"({{"tool": "copy", "inputs": "{{out}}/s{}/*", "output": "s{}/{{stem}}.txt"}},)", i - 1,
        i);
  }
  rig.build(plan_of(jobs + R"({"tool": "copy", "inputs": "0.txt", "output": "s0/a.txt"})"));
  CHECK(rig.disk.text("out/s200/a.txt") == "1");
}

}  // namespace kiln::test
