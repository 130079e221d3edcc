// Needs the runtime headers, and no library.
#include <kiln/runtime/crowd.hpp>
#include <kiln/runtime/fog.hpp>
#include <kiln/runtime/mrm.hpp>
#include <kiln/runtime/shading.hpp>

int main() { return kiln::runtime::detail_at(2.5F, 10).level == 2 ? 0 : 1; }
