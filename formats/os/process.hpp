#pragma once

#include "kiln/formats/os/path.hpp"

namespace kiln {

/// Sets up what is a program's to decide and not a library's. Call it first of all. No file that is
/// opened later can then take the place of a standard stream that was closed, and a write past the
/// limit on file size fails like any other.
void prepare_process();

int process_id();

/// The folder of the program that is running.
Path program_folder();

bool errors_go_to_a_terminal();

}  // namespace kiln
