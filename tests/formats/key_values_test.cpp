#include "kiln/formats/materials/key_values.hpp"

#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

materials::Vmt parsed_vmt(std::string_view text, const std::string& base = {}) {
  return materials::parse_vmt(text, [&](const std::string&) { return base; });
}

std::string x_in(const std::string& body) {
  return parsed_vmt("Shader {" + body + "}").value("$x");
}

}  // namespace

TEST_CASE("key values: words pair up, whatever the lines") {
  CHECK(x_in("\"$X\"\n// between\n\t\"a b\"") == "a b");
  CHECK(x_in("$x t//a") == "t//a");
  CHECK(x_in("$x first $x second") == "first");
  CHECK(x_in("$y [1 .5 0] $x [ 0 1 ]") == "[ 0 1 ]");
  CHECK(x_in("$y \"{255 0 0}\" $x \"}\"") == "}");
  CHECK(x_in("$y \"\" $x 1") == "1");
  CHECK(contains(error_of([] { parsed_vmt("$x 1"); }), "does not start with a shader's name"));
}

TEST_CASE("key values: conditions hold as on a PC with HDR") {
  CHECK(x_in("$x console [$X360] $x pc [!$X360]") == "pc");
  CHECK(x_in("$x [$X360] console $x pc") == "pc");
  CHECK(x_in("$x no [$WIN32 && $OSX] $x yes [$PS3 || $WIN32 && !$OSX]") == "yes");
  CHECK(x_in("$x plain hdr?$x bright ldr?$x dim") == "bright");
  CHECK(x_in("$x plain !hdr?$x dim 360?$x console GPU<2?$x slow") == "plain");
  CHECK(x_in("$x plain Shader_DX9 [!$X360] { $x new }") == "new");
  CHECK(x_in("$x plain Shader_DX9 [$X360] { $x new } Shader_DX8 { $x old }") == "plain");
  CHECK(x_in("Shader_DX9 { $x new } Shader_HDR_DX9 { $x bright } $x plain") == "bright");
}

TEST_CASE("key values: a patch inserts any key, and replaces only those that are there") {
  const materials::Vmt vmt =
      parsed_vmt("patch { include b.vmt insert { $a 2 $new 2 } replace { $b 3 $absent 3 } }",
                 "Base { $a 1 $b 1 $c 1 }");
  CHECK(vmt.shader == "base");
  CHECK(vmt.values == decltype(vmt.values){{"$a", "2"}, {"$b", "3"}, {"$c", "1"}, {"$new", "2"}});
}

}  // namespace kiln::test
