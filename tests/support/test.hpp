#pragma once

// Catch2, in version 2 or 3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include <functional>
#include <string>
#include <string_view>

#include "kiln/tests/support/paths.hpp"

/// Ends a test that needs the real files, as skipped, when they are not there.
#define REQUIRE_CORPUS() \
  if (!kiln::test::has_corpus_or_skip()) return

namespace kiln::test {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// What `work` throws, as "kind: message", where the kind of a usage error is "usage". Empty if it
/// throws nothing.
std::string error_of(const std::function<void()>& work);

/// Runs `work` once for each Highway target that this machine has.
void on_every_target(const std::function<void()>& work);

}  // namespace kiln::test
