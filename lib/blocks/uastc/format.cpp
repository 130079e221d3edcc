#include "kiln/blocks/uastc/format.hpp"

namespace kiln::uastc {
namespace {

// clang-format off
constexpr std::array two_subsets{
  BlockShape("AaBbaabbaabbaabb"), BlockShape("AaaBaaabaaabaaab"), BlockShape("BAaabaaabaaabaaa"),
  BlockShape("AaaBaabbaabbabbb"), BlockShape("BbbbbbbAbbbabbaa"), BlockShape("AaBbabbbabbbbbbb"),
  BlockShape("BbbAbbaabaaaaaaa"), BlockShape("BbbbbbbAbbaabaaa"), BlockShape("AaaaaaaaaaaBaabb"),
  BlockShape("BbAabaaaaaaaaaaa"), BlockShape("AaaaaaaBabbbbbbb"), BlockShape("BbbbbbbbbbbAbaaa"),
  BlockShape("BbbAbaaaaaaaaaaa"), BlockShape("BbbbbbbbAaaaaaaa"), BlockShape("AaaaBbbbbbbbbbbb"),
  BlockShape("BbbbbbbbbbbbAaaa"), BlockShape("BAaabbbabbbbbbbb"), BlockShape("BbbbbbbbAbbbaaab"),
  BlockShape("ABbbaabbaaabaaaa"), BlockShape("AaBbaaabaaaaaaaa"), BlockShape("AaaaBaaabbaabbba"),
  BlockShape("BbbbbbbbAbbbaabb"), BlockShape("BAaabbaabbaabbba"), BlockShape("AaBbaaabaaabaaaa"),
  BlockShape("BbbbAbbbabbbaabb"), BlockShape("ABbaabbaabbaabba"), BlockShape("BbbbAaaaaaaabbbb"),
  BlockShape("BAbababababababa"), BlockShape("BbbbAaaabbbbaaaa"), BlockShape("BAabaabbabbabbaa"),
};
constexpr std::array three_subsets{
  BlockShape("AaaaaaaaBbCcbbcc"), BlockShape("BbbbbbbbAaaaCccc"), BlockShape("BbbbAaaaaaaaCccc"),
  BlockShape("BbbbCcccAaaaaaaa"), BlockShape("BbCAbbcabbcabbca"), BlockShape("ABbCabbcabbcabbc"),
  BlockShape("ACBbacbbacbbacbb"), BlockShape("CAaacaaacBbbcbbb"), BlockShape("CABccabccabccabc"),
  BlockShape("BbbbAaaaCcccbbbb"), BlockShape("AaCcaaBbaabbaacc"),
};
constexpr std::array mode_7_subsets{
  BlockShape("AaaaBbbbaaaaaaaa"), BlockShape("AaBaaabaaabaaaba"), BlockShape("BbAabbaabaaaaaaa"),
  BlockShape("AaaaaaaBaabbaabb"), BlockShape("BbbbbbbbAaaabbbb"), BlockShape("ABaaabaaabaaabaa"),
  BlockShape("AaaBaabbbbbbbbbb"), BlockShape("ABbbaabbaabbaabb"), BlockShape("BbAaaaaaaabbbbaa"),
  BlockShape("ABbbabbbaaaaaaaa"), BlockShape("AaaaaaaaBbbabbba"), BlockShape("BbAaaaaaaaaabbaa"),
  BlockShape("ABbbaabbaaaaaaaa"), BlockShape("AaaaaaaBbbbbbbbb"), BlockShape("BbbbbbbbbbbbAbba"),
  BlockShape("BbAabbaabbaabaaa"), BlockShape("BbbbbbbbbAaabaaa"), BlockShape("AaBbabbabbaabaaa"),
  BlockShape("BbbbAbbbaaaaaaaa"),
};
// clang-format on

/// ASTC's unquantisation. `spread` says where the low bits go, of which the lowest is `a`.
constexpr int unquantize(int digit, int low, int factor, std::string_view spread) {
  int value = 0;
  for (const char letter : spread)
    value = value << 1 | (letter == '0' ? 0 : low >> (letter - 'a') & 1);
  value = (value + digit * factor) >> 2;
  return low % 2 == 0 ? value : 255 - value;
}

constexpr Range make_range(int bits, int radix = 1, int factor = 0, std::string_view spread = {}) {
  Range range{bits, radix};
  std::array<bool, 256> is_value{};
  for (int code = 0; code < radix << bits; ++code) {
    const int value = radix == 1 ? code << (8 - bits) | code >> (2 * bits - 8)
                                 : unquantize(code >> bits, code % (1 << bits), factor, spread);
    range.value_of[code] = value;
    range.code_of[value] = code;
    is_value[value] = true;
  }
  for (int up = 0, down = 255; up < 256; ++up, --down) {
    range.at_most[up] = is_value[up] ? static_cast<float>(up) : range.at_most[up - 1];
    range.at_least[down] = is_value[down] ? static_cast<float>(down) : range.at_least[down + 1];
  }
  for (int halves = 0; halves < 511; ++halves) {
    const float under = range.at_most[halves / 2];
    const float over = range.at_least[std::min(halves / 2 + 1, 255)];
    range.nearest[halves] = static_cast<float>(halves) < under + over ? under : over;
  }
  return range;
}

constexpr std::array ranges{
    make_range(8),
    make_range(6, 3, 5, "fedcb000f"),
    make_range(5, 5, 6, "edcb0000e"),
    make_range(4, 3, 22, "dcb000dcb"),
    make_range(3, 5, 26, "cb0000cbc"),
    make_range(5),
    make_range(4),
    make_range(2, 3, 93, "b000b0bb0"),
};

}  // namespace

const Range& range_of(int count) {
  return *std::ranges::find(ranges, count,
                            [](const Range& range) { return range.radix << range.bits; });
}

std::span<const BlockShape> shapes_of(int mode) {
  if (mode == 7) return mode_7_subsets;
  switch (modes[mode].subsets) {
    case 1: return bptc_shapes(1);
    case 2: return two_subsets;
    default: return three_subsets;
  }
}

}  // namespace kiln::uastc
