#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"

namespace kiln::test {

/// Random choices for property tests. The standard's distributions differ between libraries, so a
/// seed would not name the same case everywhere.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  /// Both ends included.
  int integer(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  float number(float least, float most) {
    return least + (most - least) * static_cast<float>(integer(0, 65535)) / 65535;
  }
  bool one_in(int count) { return integer(1, count) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[integer(0, static_cast<int>(choices.size()) - 1)];
  }

  /// Noise and runs in turn, of the lengths where packers change their ways.
  Bytes bytes(size_t count) {
    Bytes made;
    while (made.size() < count) {
      const int length = pick({1, 2, 3, 4, 127, 128, 129, 258, 600});
      const bool is_run = one_in(2);
      for (int i = 0; i < length; ++i) made.push_back(is_run && i > 0 ? made.back() : random_());
    }
    made.resize(count);
    return made;
  }

 private:
  std::mt19937 random_;
};

/// The seeds of a property test: `count` of them, times KILN_PROPERTY_ROUNDS for a longer search.
inline std::vector<unsigned> seeds(size_t count) {
  const char* rounds = std::getenv("KILN_PROPERTY_ROUNDS");
  std::vector<unsigned> all(count * (rounds == nullptr ? 1 : std::stoul(rounds)));
  for (unsigned seed = 0; seed < all.size(); ++seed) all[seed] = seed;
  return all;
}

}  // namespace kiln::test
