// libFuzzer's entry points. KILN_FUZZ names the target; without it, the names are listed. With
// KILN_FUZZ_SEEDS, the target's seeds are first written to that folder.
#include <algorithm>
#include <cstdlib>
#include <random>

#include "kiln/core/error.hpp"
#include "kiln/core/thread_limit.hpp"
#include "kiln/formats/files/output_set.hpp"
#include "kiln/tests/fuzz/targets.hpp"

namespace kiln::fuzz {
namespace {

constexpr std::string_view pair_separator = "\n=====\n";

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread.
Target choose_target() {
  const char* name = std::getenv("KILN_FUZZ");
  for (const Targets& group :
       {image_targets(), map_targets(), model_targets(), fbx_targets(), obj_targets(),
        source_targets(), text_targets(), archive_targets()}) {
    for (const Target& target : group) {
      if (name == nullptr) fmt::print("{}\n", target.name);
      if (name != nullptr && target.name == name) return target;
    }
  }
  if (name != nullptr) fmt::print(stderr, "There is no fuzz target '{}'.\n", name);
  std::exit(name == nullptr ? 0 : 2);
}

void write_seeds(const Target& target) {
  const char* folder = std::getenv("KILN_FUZZ_SEEDS");
  if (folder == nullptr) return;
  for (int count = 0; const Bytes& seed : target.seeds()) {
    const Path path = Path(folder) / fmt::format("seed-{}", count++);
    // A seed that is refused would leave most of its parser unvisited.
    concerning(path.string(), [&] { target.parse(seed); });
    write_file(path, seed);
  }
}
// NOLINTEND(concurrency-mt-unsafe)

const Target& chosen_target() {
  static const Target target = choose_target();
  return target;
}

/// Puts an awkward value in the place of one number. A change of single bytes seldom leaves JSON
/// whole.
std::string with_odd_number(std::string text, unsigned seed) {
  constexpr auto values = std::to_array<std::string_view>(
      {"0", "1", "2", "3", "-1", "0.5", "65536", "2147483647", "2147483648", "4294967295",
       "9223372036854775807", "1e38", "1e308", "1e-46", "null", "[]", "{}", "\"\""});
  std::minstd_rand random(seed);
  const size_t length = std::min(text.size(), text.find(pair_separator));
  const size_t start = text.find_first_of("0123456789", random() % (length + 1));
  if (start >= length) return text;
  const size_t end = text.find_first_not_of("0123456789.e-", start);
  return text.replace(start, end - start, values[random() % values.size()]);
}

}  // namespace

FilePair::FilePair(ByteView input) {
  const std::string_view text = text_of(input);
  const size_t end = text.find(pair_separator);
  first = copy_of(text.substr(0, end));
  if (end != std::string_view::npos) second = copy_of(text.substr(end + pair_separator.size()));
}

Bytes FilePair::join(ByteView first, ByteView second) {
  return copy_of(std::string(text_of(first)).append(pair_separator).append(text_of(second)));
}

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  static const ThreadLimit one_thread = limit_threads(1);
  write_seeds(chosen_target());
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  if (chosen_target().is_text && seed % 2 == 0) {
    const std::string text = with_odd_number({data, data + size}, seed);
    if (text.size() <= room) return std::ranges::copy(text, data).out - data;
  }
  return LLVMFuzzerMutate(data, size, room);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    chosen_target().parse({data, size});
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::internal) throw;
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace kiln::fuzz
