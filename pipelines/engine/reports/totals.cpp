#include "kiln/pipelines/engine/reports/totals.hpp"

namespace kiln {
namespace {

void add(ToolTotals& totals, const EndedJob& ended) {
  for (const JobResult::Output& output : ended.result.outputs) {
    for (Total* total : {&totals.all, &totals.tools[ended.job.tool]}) {
      ++total->files;
      total->bytes += output.size;
    }
  }
}

}  // namespace

ToolTotals totals_of(const BuildResult& built) {
  ToolTotals totals;
  for (const EndedJob& ended : built.jobs) add(totals, ended);
  return totals;
}

ToolTotals totals_of(const BuildResult& built, std::string_view platform) {
  ToolTotals totals;
  for (const EndedJob& ended : built.jobs) {
    if (ended.platform == platform) add(totals, ended);
  }
  return totals;
}

}  // namespace kiln
