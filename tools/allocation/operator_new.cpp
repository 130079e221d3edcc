// Kiln's own programs keep their large arrays in huge pages. This is not in libkiln, which must
// leave the allocator of other people's programs alone.
#include <cstdlib>
#include <new>

#include "kiln/formats/os/memory.hpp"

namespace {

void* hand_out(void* block, size_t size) {
  if (block == nullptr) throw std::bad_alloc();
  kiln::prefer_huge_pages(block, size);
  return block;
}

}  // namespace

void* operator new(size_t size) { return hand_out(std::malloc(size), size); }
void* operator new(size_t size, std::align_val_t alignment) {
  return hand_out(std::aligned_alloc(static_cast<size_t>(alignment), size), size);
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { std::free(block); }
