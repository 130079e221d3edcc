#include "kiln/tools/cli/run.hpp"

int main(int argc, char** argv) { return kiln::run_command("model", {argv + 1, argv + argc}); }
