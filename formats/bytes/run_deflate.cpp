// The format is that of RFC 1950 and RFC 1951. Every block has Huffman codes of its own.
#include "kiln/formats/bytes/run_deflate.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace kiln {
namespace {

constexpr size_t deflate_block_size = size_t{1} << 18;
constexpr int end_of_block = 256;
constexpr int longest_match = 258;

struct Code {
  uint32_t bits = 0;  ///< The first is the lowest.
  int length = 0;
};

class BitPacker {
 public:
  explicit BitPacker(uint8_t* out) : out_(out) {}

  /// Up to three codes share one store. That is of eight bytes, for which there must be room.
  template <class... More>
  void put(Code first, More... more) {
    for (const Code code : {first, more...}) {
      pending_ |= uint64_t{code.bits} << count_;
      count_ += code.length;
    }
    std::memcpy(out_, &pending_, sizeof pending_);
    out_ += count_ / 8;
    pending_ >>= count_ & ~7U;
    count_ %= 8;
  }

  /// Goes on at `out`. Returns the end of the whole bytes so far.
  uint8_t* move_to(uint8_t* out) { return std::exchange(out_, out); }

 private:
  uint8_t* out_;
  uint64_t pending_ = 0;
  unsigned count_ = 0;
};

/// Each symbol's depth in Huffman's tree, or 0 if it does not occur.
std::vector<int> huffman_depths(std::span<const uint32_t> counts) {
  using Node = std::pair<uint32_t, size_t>;
  std::priority_queue<Node, std::vector<Node>, std::greater<>> lightest;
  for (size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) lightest.emplace(counts[symbol], symbol);
  }
  std::vector<size_t> parents(counts.size());
  while (lightest.size() > 1) {
    Node joined{0, parents.size()};
    for (int child = 0; child < 2; ++child, lightest.pop()) {
      joined.first += lightest.top().first;
      parents[lightest.top().second] = joined.second;
    }
    parents.push_back(0);
    lightest.push(joined);
  }
  std::vector<int> depths(parents.size());
  for (size_t node = parents.size(); node-- > 0;) {
    if (parents[node] != 0) depths[node] = depths[parents[node]] + 1;
  }
  depths.resize(counts.size());
  return depths;
}

/// Canonical codes of at most `longest` bits. At least two symbols must occur.
std::vector<Code> huffman_codes(std::vector<uint32_t> counts, int longest) {
  std::vector<int> lengths;
  // Raising the counts of rare symbols makes the tree shallower.
  uint32_t least = std::reduce(counts.begin(), counts.end()) >> (longest - 1) | 1;
  for (; lengths.empty() || std::ranges::max(lengths) > longest; least *= 2) {
    for (uint32_t& count : counts) count = count > 0 ? std::max(count, least) : 0;
    lengths = huffman_depths(counts);
  }
  std::vector<Code> codes(counts.size());
  uint32_t next = 0;
  for (int length = 1; length <= longest; ++length, next *= 2) {
    for (size_t symbol = 0; symbol < codes.size(); ++symbol) {
      if (lengths[symbol] != length) continue;
      Code& code = codes[symbol];
      for (; code.length < length; ++code.length) {
        code.bits = code.bits << 1 | (next >> code.length & 1);
      }
      ++next;
    }
  }
  return codes;
}

/// A match with the byte before it.
struct ByteRun {
  ByteRun(size_t first, int size) : start(first), end(first + size) {
    if (size == longest_match) return;
    const auto excess = static_cast<uint32_t>(size - 3);
    extra.length = std::max(static_cast<int>(std::bit_width(excess)) - 3, 0);
    extra.bits = excess % (1U << extra.length);
    symbol = end_of_block + 1 + 4 * extra.length + static_cast<int>(excess >> extra.length);
  }

  size_t start;
  size_t end;
  int symbol = 285;
  Code extra;
};

/// Those of eight bytes or more. Shorter ones cost about as much as their literals.
std::vector<ByteRun> find_byte_runs(ByteView block) {
  const auto changes_at = [&](size_t at) {
    std::array<uint64_t, 2> words{};
    for (size_t i = 0; i < 2; ++i) std::memcpy(&words[i], &block[at - i], 8);
    return words[0] ^ words[1];
  };
  std::vector<ByteRun> runs;
  for (size_t at = 1; at + 8 <= block.size();) {
    if (const uint64_t changes = changes_at(at); changes != 0) {
      at += 8 - std::countl_zero(changes) / 8;
      continue;
    }
    int size = 8;
    for (int same = 8; same == 8 && size < longest_match && at + size + 8 <= block.size();) {
      same = std::countr_zero(changes_at(at + size)) / 8;
      size += same;
    }
    at = runs.emplace_back(at, std::min(size, longest_match)).end;
  }
  return runs;
}

void put_block_header(std::span<const Code> codes, bool is_last, BitPacker& packer) {
  static constexpr std::array order{16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
  // Only distance 1 is used. A second code completes the tree, as some decoders demand.
  std::vector<int> lengths(codes.size() + 2, 1);
  std::ranges::transform(codes, lengths.begin(), &Code::length);
  std::vector<uint32_t> counts(order.size());
  for (const int length : lengths) ++counts[length];
  const std::vector<Code> length_codes = huffman_codes(counts, 7);

  packer.put({is_last ? 1U : 0U, 1});
  packer.put({2, 2});  // Dynamic codes.
  packer.put({static_cast<uint32_t>(codes.size() - 257), 5});
  packer.put({2 - 1, 5});
  packer.put({order.size() - 4, 4});
  for (const int length : order)
    packer.put({static_cast<uint32_t>(length_codes[length].length), 3});
  for (const int length : lengths) packer.put(length_codes[length]);
}

std::vector<uint32_t> count_symbols(ByteView block, std::span<const ByteRun> runs) {
  // With a single table, the counts of equal neighbours would wait for each other.
  std::array<std::array<uint32_t, 256>, 4> tables{};
  std::vector<uint32_t> counts(286);
  counts[0] = counts[end_of_block] = 1;  // Even an empty block needs two codes.
  size_t at = 0;
  for (const ByteRun& run : runs) {
    for (; at < run.start; ++at) ++tables[at % 4][block[at]];
    ++counts[run.symbol];
    at = run.end;
  }
  for (; at < block.size(); ++at) ++tables[at % 4][block[at]];
  for (const auto& table : tables) {
    std::ranges::transform(table, counts, counts.begin(), std::plus());
  }
  return counts;
}

/// The packer goes by value, which lets it stay in registers.
BitPacker put_block(ByteView block, bool is_last, BitPacker packer) {
  const std::vector<ByteRun> runs = find_byte_runs(block);
  const std::vector<Code> codes = huffman_codes(count_symbols(block, runs), 15);
  put_block_header(codes, is_last, packer);

  size_t at = 0;
  const auto put_literals = [&](size_t end) {
    for (; at + 3 <= end; at += 3) {
      packer.put(codes[block[at]], codes[block[at + 1]], codes[block[at + 2]]);
    }
    for (; at < end; ++at) packer.put(codes[block[at]]);
  };
  for (const ByteRun& run : runs) {
    put_literals(run.start);
    packer.put(codes[run.symbol], run.extra, Code{0, 1});  // The last says distance 1.
    at = run.end;
  }
  put_literals(block.size());
  packer.put(codes[end_of_block]);
  return packer;
}

}  // namespace

Bytes pack_zlib_runs(ByteView bytes) {
  Bytes stream{0x78, 0x01};
  stream.reserve(bytes.size() + bytes.size() / 64);  // Pages that stay unused cost nothing.
  // No code has more than two bytes, and no header more than 300.
  Bytes scratch(2 * std::min(bytes.size(), deflate_block_size) + 400);
  BitPacker packer(scratch.data());
  ByteView rest = bytes;
  for (bool is_last = false; !is_last;) {
    const ByteView block = rest.first(std::min(rest.size(), deflate_block_size));
    rest = rest.subspan(block.size());
    is_last = rest.empty();
    packer = put_block(block, is_last, packer);
    if (is_last) packer.put({0, 7});  // Fills the last byte.
    stream.insert(stream.end(), scratch.data(), packer.move_to(scratch.data()));
  }
  const uint32_t checksum = libdeflate_adler32(1, bytes.data(), bytes.size());
  for (const int shift : {24, 16, 8, 0}) stream.push_back(static_cast<uint8_t>(checksum >> shift));
  return stream;
}

}  // namespace kiln
