#include "kiln/tools/cli/run.hpp"

int main(int argc, char** argv) { return kiln::run_command("addon", {argv + 1, argv + argc}); }
