// Builds the demo in art/ as an editor would: off the main thread, with progress, and with a Cancel
// button that someone presses after the second job.
#include <kiln/builder.hpp>

#include <future>
#include <iostream>

int main() {
  kiln::Builder builder;
  builder.set_cache("cache");
  builder.set_threads(2);

  std::promise<void> pressed;
  std::promise<void> handled;
  bool is_first_build = true;
  builder.on_progress([&](const kiln::Progress& now) {
    std::cout << now.ended << '/' << now.total << ' ' << now.status << ' ' << now.title << '\n';
    if (!is_first_build || now.ended != 2) return;
    pressed.set_value();
    handled.get_future().wait();
  });

  auto building = std::async(std::launch::async, [&] { return builder.build("art", "batch"); });
  pressed.get_future().wait();
  builder.cancel();
  handled.set_value();
  if (building.get().succeeded) return 1;

  // The next build takes up where that one stopped.
  is_first_build = false;
  const kiln::ToolResult result = builder.build("art", "batch");
  for (const std::string& error : result.errors) std::cerr << error << '\n';
  return result.succeeded ? 0 : 1;
}
