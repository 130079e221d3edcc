#include "kiln/core/error.hpp"

namespace kiln {

std::string_view name_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::io: return "io";
    case ErrorKind::invalid: return "invalid";
    case ErrorKind::unsupported: return "unsupported";
    case ErrorKind::limit: return "limit";
    case ErrorKind::crash: return "crash";
    case ErrorKind::timeout: return "timeout";
    case ErrorKind::internal: break;
  }
  return "internal";
}

}  // namespace kiln
