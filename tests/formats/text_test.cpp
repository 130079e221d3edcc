#include "kiln/formats/text/edited_json.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {

using namespace std::string_view_literals;

TEST_CASE("json: in an edited file comments and trailing commas are forgiven, but not in strings") {
  const Json json = parse_edited_json(bytes_of(R"({"a": [1, 2, /* , */], // it's "here",]
    "b": "x,] // \" /*,}", "c": "dir\wall\\x\u00e9",})"sv));
  CHECK(json.dump() == R"({"a":[1,2],"b":"x,] // \" /*,}","c":"dir\\wall\\xé"})");
}

TEST_CASE("json: only an edited file may stray from the standard") {
  for (const std::string_view text : {R"(["é\\w",])"sv, R"(["é\\w"] // Why)"sv, R"(["é\w"])"sv,
                                      "[\"\xE9\\\\w\"]"sv, "[\0\"\0\xE9\0\\\0w\0\"\0]\0"sv}) {
    CHECK(parse_edited_json(bytes_of(text)).dump() == R"(["é\\w"])");
    CHECK(error_of([&] { Json::parse(text); }).starts_with("invalid"));
  }
}

}  // namespace kiln::test
