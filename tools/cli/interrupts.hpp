#pragma once

namespace kiln {

/// From here on, Ctrl-C and polite kills remove the staged outputs before the process ends, and a
/// write past the limit on file size fails like any other. Call it before any thread starts.
void handle_interrupts();

}  // namespace kiln
