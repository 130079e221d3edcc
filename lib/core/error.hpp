#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kiln {

/// Why a job failed. The names appear in reports.
enum class ErrorKind { io, invalid, unsupported, limit, crash, timeout, internal };

std::string_view name_of(ErrorKind kind);

/// Fails one job; the others still run.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

/// A wrong command line or manifest, found before any job runs.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What the user should know about a result that is usable all the same.
using Warnings = std::vector<std::string>;

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `work` and puts `subject` (a file, a lump, a manifest entry) before what it throws.
template <class Work>
decltype(auto) concerning(std::string_view subject, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", subject, error.what());
  } catch (const UsageError& error) {
    refuse("{}: {}", subject, error.what());
  }
}

}  // namespace kiln
