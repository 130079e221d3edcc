#include "kiln/pipelines/engine/job_result.hpp"

namespace kiln {

std::string_view name_of(Status status) {
  switch (status) {
    case Status::baked: return "baked";
    case Status::cached: return "cached";
    case Status::failed: return "failed";
    case Status::skipped: break;
  }
  return "skipped";
}

JobResult failed_with(ErrorKind kind, std::string message) {
  return {.status = Status::failed, .error = {{kind, std::move(message)}}};
}

}  // namespace kiln
