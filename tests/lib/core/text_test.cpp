#include "kiln/core/text.hpp"

#include "kiln/core/glob.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {

TEST_CASE("glob: a star stays within a folder and two cross any number") {
  CHECK(glob_matches("a/*.tga", "a/b.tga"));
  CHECK_FALSE(glob_matches("a/*.tga", "a/b/c.tga"));
  CHECK(glob_matches("a/**/*.tga", "a/c.tga"));
  CHECK(glob_matches("a/**/*.tga", "a/b/b/c.tga"));
  CHECK_FALSE(glob_matches("a/**/*.tga", "a/c.tga.bak"));
  CHECK(glob_matches("**/sky/*", "sky/up.png"));
  CHECK(glob_matches("*ab*ab", "abxabab"));
}

TEST_CASE("glob: letter case does not count and brackets are text") {
  CHECK(glob_matches("*.tga", "WALL.TGA"));
  CHECK(glob_matches("école/ст?на.png", "ÉCOLE/СТЕНА.PNG"));
  CHECK(glob_matches("[old]*", "[old] wall.png"));
  CHECK_FALSE(glob_matches("[ow]*", "wall.png"));
}

TEST_CASE("glob: a pattern for the end matches whole parts only") {
  CHECK(glob_matches_end("*dirt*", "maps/e1/wet_dirt2.tga"));
  CHECK(glob_matches_end("sky/*", "maps/sky/up.tga"));
  CHECK_FALSE(glob_matches_end("sky/*", "maps/husky/up.tga"));
  CHECK_FALSE(glob_matches_end("*dirt*", "/home/dirty/metal.tga"));
}

TEST_CASE("text: the nearest name forgives slips and names cut short") {
  const std::vector<std::string> names{"to", "format", "floor", "offset", "max-size", "alpha-test"};
  CHECK(nearest_name("fromat", names) == "format");
  CHECK(nearest_name("OFSET", names) == "offset");
  CHECK(nearest_name("max", names) == "max-size");
  CHECK(nearest_name("alpha_test", names) == "alpha-test");
  CHECK(nearest_name("gloss", std::vector<std::string>{"to", "format"}).empty());
  CHECK(nearest_name("walk", std::vector<std::string>{"Idle", "Walking_A"}) == "Walking_A");
}

TEST_CASE("text: control characters cannot reach a terminal") {
  CHECK(printable("é\x1B[2J\n") == "é\\x1b[2J\\x0a");
}

TEST_CASE("text: every script has its lower case, and offsets hold") {
  CHECK(fold_case("@AZ[ É×Ÿ Ł ΆΣ ЁЖҐ Ệ Ա Ｗ 𐐀") == "@az[ é×ÿ ł άσ ёжґ ệ ա ｗ 𐐨");
  CHECK(fold_case("Straße ς İ Ⱥ") == "straße ς İ Ⱥ");
  CHECK(fold_case("A\xC9Z\x80É\xE1\xBB") == "a\xC9z\x80é\xE1\xBB");
}

}  // namespace kiln::test
