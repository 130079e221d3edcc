#pragma once

namespace kiln {

/// Sets up what is a program's to decide and not a library's. Call it before any thread starts.
/// Ctrl-C and polite kills then remove the staged outputs before the process ends, and a write past
/// the limit on file size fails like any other.
void prepare_process();

}  // namespace kiln
