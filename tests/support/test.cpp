#include "kiln/tests/support/test.hpp"

#include <hwy/targets.h>

#include "kiln/core/error.hpp"

namespace kiln::test {

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return fmt::format("{}: {}", name_of(error.kind()), error.what());
  } catch (const UsageError& error) {
    return fmt::format("usage: {}", error.what());
  }
  return {};
}

void on_every_target(const std::function<void()>& work) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO("Highway target " << hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kiln::test
