#include <set>

#include "kiln/blocks/uastc/block.hpp"
#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

TEST_CASE("uastc: a block keeps its texels when it is packed with its lines turned round") {
  const Bytes blocks = BlockCodec{.block_bytes = 16}.random_blocks(4096);
  std::set<int> modes;
  int changed = 0;
  for (size_t at = 0; at < blocks.size(); at += 16) {
    std::optional<uastc::Block> block = uastc::unpack(&blocks[at]);
    if (!block) continue;
    modes.insert(block->mode);
    const Tile<Rgba8> texels = texels_of(*block);
    if (block->mode != uastc::solid_mode) {
      for (auto& ends : block->ends) std::swap(ends[0], ends[1]);
      for (auto& plane : block->levels) {
        for (uint8_t& level : plane) level ^= (1 << uastc::modes[block->mode].level_bits) - 1;
      }
    }
    std::array<uint8_t, 16> packed{};
    pack(*block, packed.data());
    changed += texels_of(uastc::unpack(packed.data()).value()) == texels ? 0 : 1;
  }
  CHECK(changed == 0);
  CHECK(modes.size() == 19);
}

}  // namespace
}  // namespace kiln::test
