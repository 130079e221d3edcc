#include "kiln/formats/os/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>

namespace kiln {
namespace {

/// By default glibc hands every image back to the kernel, and the next one faults its pages in
/// anew.
void keep_freed_images() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 24 << 20);
  mallopt(M_TOP_PAD, 8 << 20);  // Or a thread's heap grows by a system call for each page.
#endif
}

/// They are filled for reading only, so a report that is printed to a closed stream still fails.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // It takes the lowest number.
  }
}

}  // namespace

void prepare_process() {
  fill_closed_streams();
  keep_freed_images();
  std::signal(SIGXFSZ, SIG_IGN);
}

int process_id() { return getpid(); }

Path program_folder() { return real_path("/proc/self/exe").parent_path(); }

bool errors_go_to_a_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace kiln
