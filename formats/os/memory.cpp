#include "kiln/formats/os/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <string>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/descriptor.hpp"

namespace kiln {
namespace {

std::string read_text(const Path& path) {
  const Bytes bytes = Descriptor(path).read_rest();
  return {bytes.begin(), bytes.end()};
}

std::optional<uint64_t> number_in(std::string_view text) {
  uint64_t number = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
  return is_number ? std::optional(number) : std::nullopt;
}

}  // namespace

uint64_t memory_of(int process) {
  const std::string text = read_text(fmt::format("/proc/{}/statm", process));
  const std::vector<std::string_view> pages = split(text, ' ');
  if (pages.size() < 3) return 0;
  const uint64_t resident = number_in(pages[1]).value_or(0);
  return (resident - std::min(resident, number_in(pages[2]).value_or(0))) * getpagesize();
}

uint64_t memory_at_hand() {
  uint64_t least = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  const std::string groups = read_text("/proc/self/cgroup");
  for (const std::string_view line : split(groups, '\n')) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() != 3 || (!fields[1].empty() && fields[1] != "memory")) continue;
    const bool is_version_2 = fields[1].empty();
    const Path root = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (Path group = Path(fields[2]).relative_path();; group = group.parent_path()) {
      const Path file = root / group / (is_version_2 ? "memory.max" : "memory.limit_in_bytes");
      least = std::min(least, number_in(read_text(file)).value_or(least));
      if (group.empty()) break;
    }
  }
  return least;
}

void prefer_huge_pages(void* block, size_t size) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (std::align(huge_page, huge_page, block, size) != nullptr)
    madvise(block, size - size % huge_page, MADV_HUGEPAGE);
}

}  // namespace kiln
