#include "kiln/tools/cli/process.hpp"

#include <malloc.h>

#include <csignal>

#include "kiln/pipelines/engine/runners/interrupts.hpp"

namespace kiln {

namespace {

/// By default glibc hands every image back to the kernel, and the next one faults its pages in
/// anew.
void keep_freed_images() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 24 << 20);
#endif
}

}  // namespace

void prepare_process() {
  keep_freed_images();
  std::signal(SIGXFSZ, SIG_IGN);
  clean_up_on_interrupts();
}

}  // namespace kiln
