// Bakes through libkiln, in a folder that holds the demo as art/. Prints Kiln's version.
#include <kiln/kiln.hpp>

#include <cstdlib>
#include <future>
#include <iostream>

namespace {

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// With no `error` the call must succeed.
void expect(const kiln::ToolCall& call, const std::string& in_report,
            const std::string& error = "") {
  const kiln::ToolResult result = kiln::run_tool(call);
  const bool has_right_errors =
      error.empty() ? result.errors.empty()
                    : result.errors.size() == 1 && contains(result.errors[0], error);
  if (result.succeeded == error.empty() && has_right_errors && contains(result.report, in_report)) {
    return;
  }
  std::cerr << call.tool << ": expected " << in_report << " and '" << error << "'\n"
            << result.report;
  for (const std::string& each : result.errors) std::cerr << each << '\n';
  std::exit(1);
}

}  // namespace

int main() {
  const std::string brick = "art/textures/brick.png";
  const std::string baked = R"("status": "baked")", no_jobs = R"("jobs": [])";

  auto other_thread = std::async(std::launch::async, [&] {
    expect({"texture", {brick}, "linked/brick.tif"}, baked);  // By a module.
  });
  expect({"texture", {brick}, "linked/brick.ktx2", {{"format", "bc1"}, {"mips", "false"}}}, baked);
  other_thread.get();
  expect({"inspect", {"linked/brick.ktx2"}}, "bc1");
  expect({"specular", {"missing.png", "art/cutouts"}, "linked"}, baked, "missing.png");

  expect({"textur", {brick}, "linked"}, no_jobs, "'texture'");
  expect({"texture", {brick}}, no_jobs, "needs an output");
  expect({"texture", {brick}, "linked", {{"fromat", "bc1"}}}, no_jobs, "'format'");
  expect({"texture", {brick}, "linked", {{"max-size", "0"}}}, no_jobs, "max-size");
  expect({"texture", {brick}, brick}, no_jobs, brick);
  std::cout << "kiln " << kiln::version() << '\n';
}
