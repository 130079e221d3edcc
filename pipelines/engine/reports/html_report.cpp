#include <algorithm>
#include <array>
#include <numeric>

#include "kiln/core/text.hpp"
#include "kiln/formats/text/base64.hpp"
#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/engine/reports/totals.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"

// The page is whole without its script, which many CI servers forbid. The script adds a filter.
namespace kiln {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: #8883; --dim: #777; }
body { font: 14px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin: 0; }
h2 { font-size: 1rem; margin: 0; }
p, ul { margin: .2rem 0; padding: 0; list-style: none; }
nav { position: sticky; top: 0; z-index: 1; background: Canvas; padding: .7rem 0; }
nav input, nav select { font: inherit; padding: .3rem .5rem; }
nav input { width: 24rem; max-width: 55%; }
section { content-visibility: auto; contain-intrinsic-size: auto calc(var(--rows) * 7rem); }
article { display: grid; grid-template-columns: min(20rem, 30%) 1fr; gap: 1rem; padding: .5rem 0;
          border-top: 1px solid var(--faint); overflow-wrap: anywhere; }
article[hidden] { display: none; }
article > div { grid-column: 2; }
article img { max-width: 100%; max-height: 10rem; justify-self: center; }
b { font-size: .8rem; padding: .1rem .5rem; border-radius: 1rem; color: #fff; background: #6b7280; }
.failed b { background: #c62828; }
.skipped b { background: #a35c00; }
.baked b { background: #2e7d32; }
table { border-collapse: collapse; margin: .7rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem 0 .15rem 1.5rem; text-align: right; }
th:first-child { padding-left: 0; text-align: left; }
tfoot { border-top: 1px solid var(--faint); font-weight: 600; }
.error { color: #e03131; font-weight: 600; }
.warning { color: #b56a00; }
.detail { color: var(--dim); }
</style>
)";

constexpr std::string_view filter_bar = R"(<nav hidden>
<input type="search" placeholder="Filter by name or message" aria-label="Filter">
<select aria-label="Status"><option value="">all</option><option>failed</option><option>skipped</option>
<option>warned</option><option>baked</option><option>cached</option></select> <output></output>
</nav>
)";

constexpr std::string_view script = R"(<script>
const nav = document.querySelector('nav');
const [words, kind, count] = nav.children;
nav.hidden = false;
nav.oninput = () => {
  const wanted = words.value.toLowerCase();
  let total = 0;
  for (const section of document.querySelectorAll('section')) {
    let shown = 0;
    for (const job of section.children) {
      job.hidden = !job.className.includes(kind.value) || !job.textContent.toLowerCase().includes(wanted);
      if (!job.hidden) shown++;
    }
    section.style.setProperty('--rows', shown);
    section.hidden = shown === 0;
    total += shown;
  }
  count.value = `${total} shown`;
};
</script>
)";

/// The browser lays out only the sections that are in view.
constexpr size_t jobs_per_section = 50;
constexpr size_t most_outputs_listed = 6;

int urgency_of(const JobResult& result) {
  if (!result.is_done()) return result.status == Status::failed ? 4 : 3;
  if (!result.warnings.empty()) return 2;
  return result.status == Status::baked ? 1 : 0;
}

uint64_t total_size(std::span<const JobResult::Output> outputs) {
  uint64_t size = 0;
  for (const JobResult::Output& output : outputs) size += output.size;
  return size;
}

std::string paragraph(std::string_view kind, std::string_view text) {
  return fmt::format(R"(<p class="{}">{}</p>)", kind, escape_markup(text));
}

/// A row for each tool, and a column for each platform.
std::string describe_totals(const BuildResult& built) {
  const ToolTotals whole = totals_of(built);
  if (built.platforms.empty() && whole.tools.size() < 2) return "";
  std::vector<ToolTotals> columns;
  std::string text = "<table><thead><tr><th></th>";
  const auto add_column = [&](std::string_view name, ToolTotals totals) {
    text += fmt::format("<th>{}</th>", escape_markup(name));
    columns.push_back(std::move(totals));
  };
  for (const std::string& name : built.platforms) add_column(name, totals_of(built, name));
  if (const ToolTotals shared = totals_of(built, ""); !columns.empty() && shared.all.files > 0) {
    add_column("shared", shared);
  }
  add_column("all", whole);
  const auto cell = [](const Total& total) {
    return fmt::format("<td>{}</td>", total.files > 0 ? size_in_words(total.bytes) : "");
  };
  text += "</tr></thead>\n<tbody>";
  for (const auto& row : whole.tools) {
    text += fmt::format("<tr><th>{}</th>", row.first);
    for (ToolTotals& column : columns) text += cell(column.tools[row.first]);
    text += "</tr>\n";
  }
  text += "</tbody><tfoot><tr><th>all</th>";
  for (const ToolTotals& column : columns) text += cell(column.all);
  return text + "</tr></tfoot></table>";
}

std::string describe_run(const BuildResult& built) {
  std::string counts;
  for (const Status status : {Status::failed, Status::skipped, Status::baked, Status::cached}) {
    const auto count = built.count(status);
    if (count > 0)
      counts += fmt::format("{}{} {}", counts.empty() ? ": " : ", ", count, name_of(status));
  }
  uint64_t size = 0;
  size_t warnings = built.warnings.size();
  double seconds = 0;
  for (const EndedJob& ended : built.jobs) {
    const JobResult& result = ended.result;
    size += total_size(result.outputs);
    warnings += result.warnings.size();
    seconds += result.seconds;
  }
  const std::string title = counted(built.jobs.size(), "job") + counts;
  std::string text = fmt::format("<title>Kiln: {0}</title>\n<h1>{0}</h1>\n", title);
  text +=
      paragraph("detail", fmt::format("{} of outputs, {:.1f} s in jobs, {}, {} removed",
                                      size_in_words(size), seconds, counted(warnings, "warning"),
                                      counted(built.removed.size(), "old output")));
  for (const std::string& warning : built.warnings) text += paragraph("warning", warning);
  return text + describe_totals(built) + '\n';
}

std::string describe_job(const Job& job, const JobResult& result, ByteView thumbnail) {
  std::string text = fmt::format(R"(<article class="{}{}">)", name_of(result.status),
                                 result.warnings.empty() ? "" : " warned");
  if (!thumbnail.empty()) {
    text += fmt::format(R"(<img loading="lazy" alt="" src="data:image/webp;base64,{}">)",
                        encode_base64(thumbnail));
  }
  text +=
      fmt::format("<div><h2><b>{}</b> {}</h2>", name_of(result.status), escape_markup(job.title()));

  std::string facts(job.tool);
  if (!job.inputs.empty()) facts += " of " + job.inputs.front().string();
  if (job.inputs.size() > 1) facts += fmt::format(" and {} more", job.inputs.size() - 1);
  if (!result.outputs.empty()) facts += " · " + size_in_words(total_size(result.outputs));
  facts += fmt::format(" · {:.0f} ms", result.seconds * 1000);
  if (!result.reason.empty()) facts += " · " + result.reason;
  text += paragraph("detail", facts);

  if (result.error) {
    text += paragraph("error",
                      fmt::format("{} ({})", result.error->message, name_of(result.error->kind)));
  }
  for (const std::string& warning : result.warnings) text += paragraph("warning", warning);
  const size_t outputs = result.outputs.size();
  const size_t listed = outputs > most_outputs_listed ? most_outputs_listed - 1 : outputs;
  for (size_t i = 0; outputs > 1 && i < listed; ++i) {
    const auto& [path, size] = result.outputs[i];
    text += paragraph("detail", fmt::format("{} · {}", path.string(), size_in_words(size)));
  }
  if (listed < outputs) text += paragraph("detail", fmt::format("and {} more", outputs - listed));
  return text + "</div></article>\n";
}

}  // namespace

std::string make_html_report(const BuildResult& built, std::span<const Bytes> thumbnails) {
  std::vector<size_t> order(built.jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t job) { return urgency_of(built.jobs[job].result); });

  std::string page = std::string(head).append(describe_run(built)).append(filter_bar);
  for (size_t first = 0; first < order.size(); first += jobs_per_section) {
    const size_t count = std::min(jobs_per_section, order.size() - first);
    page += fmt::format("<section style=\"--rows: {}\">\n", count);
    for (const size_t job : std::span(order).subspan(first, count)) {
      page += describe_job(built.jobs[job].job, built.jobs[job].result, thumbnails[job]);
    }
    page += "</section>\n";
  }
  return page.append(script).append("</html>\n");
}

}  // namespace kiln
