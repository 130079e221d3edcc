#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <random>

#include "kiln/core/parallel.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/archives/zip_writer.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/map_parts.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace samples;
using Names = std::vector<std::string>;

/// Letters at random, which pack to about half.
Bytes noise(size_t size, unsigned seed = 1) {
  std::minstd_rand random(seed);
  Bytes bytes(size);
  for (uint8_t& byte : bytes) byte = 'a' + (random() >> 8) % 16;
  return bytes;
}

Members usual_members() {
  return {{"scripts/z.shader", "z"}, {"maps/a.ent", noise(70'000)}, {"readme", "Read me."},
          {"maps/none.txt", ""},     {"maps.txt", "beside"},        {"maps/deep/é.txt", "é"}};
}

Members numbered_members(int count, size_t size) {
  Members members;
  for (int i = 0; i < count; ++i) members.emplace_back(std::to_string(i), noise(size, i + 1));
  return members;
}

/// Every kind of archive, each as its files with the one to open first.
std::vector<Members> every_archive(const Members& members) {
  const Bytes lzma_zip = zip_archive(members, {ZipVariant::lzma});
  Bytes program = noise(1000);
  append(program, zip_archive(members));
  const auto map = [&](const SourceVariant& variant) {
    return with_embedded_zip(source_map(test_room(), variant), lzma_zip, variant.l4d2_order);
  };
  return {{{"stored.zip", zip_archive(members, {ZipVariant::stored})}},
          {{"deflate.pk3", zip_archive(members, {.comment = "PK\5\6 and more than 22 bytes"})}},
          {{"bzip2.zip", zip_archive(members, {ZipVariant::bzip2})}},
          {{"lzma.zip", lzma_zip}},
          {{"wide.dpk", zip_archive(members, {.zip64 = true})}},
          {{"streamed.bin", zip_archive(members, {.is_streamed = true})}},
          {{"program.zip", program}},
          {{"solid.7z", seven_zip_archive(members)}},
          {{"loose.7z", seven_zip_archive(members, 1)}},
          {{"a.pak", pak_archive(members)}},
          vpk_files("whole", members),
          vpk_files("old", members, {.version = 1, .parts = 2, .preload = 5}),
          {{"pc.bsp", map({})}},
          {{"l4d2.bsp", map({.version = 21, .l4d2_order = true})}},
          {{"xbox.bsp", map({.order = std::endian::big})}}};
}

Names names_in(const Path& archive) {
  const ArchiveListing listing = list_archive(archive).value();
  Names names;
  for (const ArchiveEntry& entry : listing.entries) names.push_back(entry.name);
  return names;
}

Names children_of(const Path& folder) {
  Names names;
  for (const auto& [name, is_folder, is_link] : disk().list(folder)) {
    names.push_back(is_folder ? name + "/" : name);
  }
  return names;
}

std::string text_at(const Path& path) { return std::string(text_of(disk().read(path).value())); }

std::string error_at(const Path& path) {
  return error_of([&] { disk().read(path); });
}

bool holds(const Path& archive, const Members& members) {
  return std::ranges::all_of(members, [&](const Member& member) {
    return disk().read(archive / member.name) == member.bytes;
  });
}

/// Counts the bytes that are read from it.
struct Meter final : archives::Store {
  explicit Meter(Bytes content) : bytes(std::move(content)) {}

  void copy(uint64_t offset, std::span<uint8_t> into) const override {
    std::copy_n(&bytes[offset], into.size(), into.data());
    total += into.size();
  }
  uint64_t weight() const override { return 0; }

  Bytes bytes;
  mutable uint64_t total = 0;
};

/// How many times over a 7z is read for these members, and how many of them come out right.
std::pair<double, size_t> cost_of_reading(const Bytes& file, const Members& members) {
  const auto meter = std::make_shared<Meter>(file);
  const auto archive = archives::read_7z({{meter, 0, file.size()}});
  size_t right = 0;
  for (const Member& member : members) {
    error_of([&] {
      if (archive->packed(*archive->find(member.name)).read(SIZE_MAX) == member.bytes) ++right;
    });
  }
  return {static_cast<double>(meter->total) / static_cast<double>(file.size()), right};
}

}  // namespace

TEST_CASE("archives: every kind reads as the folder that it was made from") {
  const Sandbox box;
  const Members members = usual_members();
  for (const Members& files : every_archive(members)) {
    for (const Member& file : files) box.write(file.name, file.bytes);
    box.write("around.zip", zip_archive(files));
    for (const Path& archive : {box / files[0].name, box / "around.zip" / files[0].name}) {
      INFO(archive);
      CHECK(holds(archive, members));
      CHECK(names_in(archive) == Names{"scripts/z.shader", "maps/a.ent", "readme", "maps/none.txt",
                                       "maps.txt", "maps/deep/é.txt"});
      CHECK(list_archive(archive)->bytes == files[0].bytes.size());
      CHECK(children_of(archive) == Names{"maps/", "maps.txt", "readme", "scripts/"});
      CHECK(children_of(archive / "maps") == Names{"a.ent", "deep/", "none.txt"});
      CHECK(read_start(archive / "maps/a.ent", 9) == noise(9));
      CHECK(read_start(archive / "readme", 99) == members[2].bytes);
      CHECK((disk().read(archive) == files[0].bytes));
    }
  }
}

TEST_CASE("archives: paths behave as they do in folders") {
  const Sandbox box;
  box.write("Packs/a.pk3", zip_archive({{"Tex/a", "1"}, {"tex/B", "2"}, {"empty/", ""}}));
  box.write("plain.txt", "text");
  const Path pack = box / "Packs/a.pk3";
  CHECK_FALSE(disk().is_folder(pack));
  CHECK(disk().is_folder(pack / ""));
  CHECK(disk().is_folder(pack / "tex/"));
  CHECK(text_at(pack / "./tex/../Tex//a") == "1");
  CHECK(contains(error_at(pack / "tex"), "it is a folder"));
  for (const char* missing : {"te", "tex/b", "tex/B/c", "tex/B/", "../../plain.txt"}) {
    CHECK_FALSE(disk().exists(pack / missing));
    CHECK_FALSE(disk().read(pack / missing));
  }
  CHECK(disk().find_any_case(box / "packs/A.PK3/tex/A") == pack / "Tex/a");
  CHECK(disk().find_any_case(pack / "Tex/b") == pack / "tex/B");
  CHECK(disk().find_any_case(pack / "TEX") == pack / "Tex");
  CHECK_FALSE(disk().find_any_case(pack / "tex/c"));
  CHECK_FALSE(disk().read(box / "plain.txt/a"));
  CHECK_FALSE(list_archive(box / "plain.txt"));
  CHECK(contains(error_of([&] { list_archive(box / "none.zip"); }), "no such file"));
  CHECK(read_start(box / "plain.txt", 2) == Bytes{'t', 'e'});
  CHECK_FALSE(read_start(box / "none", 2));
}

TEST_CASE("archives: the files that hold a path are known") {
  const Sandbox box;
  const Members parts = vpk_files("p", {{"a.zip", zip_archive({{"x", "x"}})}, {"b", "b"}}, {2, 2});
  for (const Member& file : parts) box.write(file.name, file.bytes);
  box.write("a.zip", zip_archive(parts));
  box.write("plain", "text");
  const Path directory = box / "p_dir.vpk";
  CHECK(disk().holders(directory / "a.zip/x") == std::vector{directory, box / "p_000.vpk"});
  CHECK(disk().holders(directory / "b") == std::vector{directory, box / "p_001.vpk"});
  CHECK(disk().holders(directory / "none") == std::vector{directory});
  CHECK(disk().holders(box / "a.zip/p_dir.vpk/b") == std::vector{box / "a.zip"});
  for (const char* path : {"a.zip", "plain", "plain/a", "none/a", ""}) {
    CHECK(disk().holders(box / path).empty());
  }
  CHECK_FALSE(list_archive(box / "p_000.vpk"));
  std::filesystem::remove(box / "p_001.vpk");
  CHECK(contains(error_at(directory / "b"), "p_dir.vpk/b: it lies in p_001.vpk: No such file"));
}

TEST_CASE("archives: a changed file is read anew") {
  const Sandbox box;
  for (const std::string_view text : {"one", "two"}) {
    const Bytes inner = zip_archive({{std::string(text), text}});
    box.write("a.zip", zip_archive({{"b.zip", inner}}));
    CHECK(text_at(box / "a.zip/b.zip" / text) == text);
    const Members parts = vpk_files("p", {{"b.zip", inner}}, {.parts = 1});
    for (const Member& file : parts) box.write(file.name, file.bytes);
    CHECK(text_at(box / "p_dir.vpk/b.zip" / text) == text);
  }
}

TEST_CASE("archives: names from other systems become UTF-8 with slashes") {
  const Sandbox box;
  Member renamed("a?", "");
  Record(renamed.zip_extra, 12).put<uint16_t>(0, 0x7075, 8, 1).text(9, "aя");
  Bytes crc;
  Record(crc, 4).put(0, crc32_of(bytes_of(renamed.name)));
  std::ranges::copy(crc, &renamed.zip_extra[5]);
  box.write("dos.zip", zip_archive({{"a\\\x82", ""}, {".//é", ""}, renamed}, {.from_dos = true}));
  box.write("unix.zip", zip_archive({{"\xE9", ""}, {"\x81", ""}, {"__MACOSX/._a", ""}}));
  CHECK(names_in(box / "dos.zip") == Names{"a/é", "é", "aя"});
  CHECK(names_in(box / "unix.zip") == Names{"é", "ü"});
}

TEST_CASE("archives: of two namesakes the one counts that the engine takes") {
  const Sandbox box;
  const Members members{{"a", "first"}, {"b", "b"}, {"a", "last"}};
  box.write("a.pk3", zip_archive(members));
  box.write("a.pak", pak_archive(members));
  CHECK(text_at(box / "a.pk3/a") == "last");
  CHECK(text_at(box / "a.pak/a") == "first");
  CHECK(names_in(box / "a.pk3") == Names{"b", "a"});
  CHECK(list_archive(box / "a.pak")->warnings.size() == 1);
}

TEST_CASE("archives: entries that could lead outside are skipped with a warning") {
  const Sandbox box;
  Members members{{"link", "/etc"}, {"../up", "x"}, {"a\\..\\..\\up", "x"},
                  {"/root", "x"},   {"C:\\a", "x"}, {"a..b/..c", "x"}};
  members[0].is_link = true;
  box.write("a.zip", zip_archive(members));
  box.write("a.7z", seven_zip_archive(members));
  for (const char* name : {"a.zip", "a.7z"}) {
    CHECK(names_in(box / name) == Names{"a..b/..c"});
    CHECK(text_at(box / name / "a..b/..c") == "x");
    const Warnings warnings = list_archive(box / name)->warnings;
    REQUIRE(warnings.size() == 5);
    CHECK(warnings[0] == "skipped 'link': it is a link");
  }
}

TEST_CASE("archives: a broken entry fails alone") {
  const Sandbox box;
  const Members members{{"a", "before"}, {"b", noise(20'000)}, {"c", "after"}};
  std::vector<Member> files{{"a.7z", seven_zip_archive(members, 1)}, vpk_files("a", members)[0]};
  for (const auto method :
       {ZipVariant::stored, ZipVariant::deflate, ZipVariant::bzip2, ZipVariant::lzma}) {
    files.emplace_back(fmt::format("{}.zip", int{method}), zip_archive(members, {method}));
  }
  for (Member& file : files) {
    INFO(file.name);
    file.bytes[file.bytes.size() / 2] ^= 1;
    box.write(file.name, file.bytes);
    CHECK(text_at(box / file.name / "a") == "before");
    CHECK(error_at(box / file.name / "b").starts_with("invalid: " + (box / file.name).string()));
    CHECK(text_at(box / file.name / "c") == "after");
  }
  CHECK(read_start(box / "8.zip/b", 9) == noise(9));  // So it reads no further than it must.
  box.write("ppmd.zip", zip_archive(members, {ZipVariant::ppmd}));
  CHECK(contains(error_at(box / "ppmd.zip/a"), "zip method 98"));
}

TEST_CASE("archives: a download that was cut short says so") {
  const Sandbox box;
  const Members members{{"in.zip", zip_archive({{"a", "a"}})}, {"b", noise(9000)}};
  for (Member file : Members{{"a.zip", zip_archive(members, {ZipVariant::stored})},
                             {"a.7z", seven_zip_archive(members)},
                             {"a.pak", pak_archive(members)},
                             {"a.bz2", pack_bzip2(noise(9000))}}) {
    INFO(file.name);
    file.bytes.resize(file.bytes.size() / 2);
    box.write(file.name, file.bytes);
    CHECK(contains(error_at(box / file.name / "a"), "truncated"));
    CHECK(contains(error_of([&] { disk().list(box / file.name); }), "truncated"));
    CHECK_FALSE(disk().exists(box / file.name / "a"));
  }
}

TEST_CASE("archives: damage anywhere gives an error or the right bytes") {
  const Members members{{"a/b.c", noise(40)}, {"d", "d"}};
  for (const Bytes& sound :
       {zip_archive(members, {.zip64 = true}), zip_archive(members, {ZipVariant::lzma}),
        seven_zip_archive(members), vpk_files("a", members, {.preload = 3})[0].bytes}) {
    const archives::Reader reader = archives::reader_for(sound, "a");
    size_t wrong = 0;
    for (size_t at = 0; at < 2 * sound.size(); ++at) {
      Bytes bytes = sound;
      bytes[at / 2] ^= at % 2 == 0 ? 1 : 0xFF;
      const auto no_part = [](const std::string&) { return archives::Region(Bytes()); };
      error_of([&] {
        const auto archive = reader({archives::Region(bytes), "a", no_part});
        const auto* entry = archive->find(members[0].name);
        if (entry != nullptr && archive->packed(*entry).read(SIZE_MAX) != members[0].bytes) ++wrong;
      });
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("archives: what is too large or too deep is refused") {
  const Sandbox box;
  Members members{{"a", "a"}, {"huge", "tiny"}, {"liar", "tiny"}, {"z", "z"}};
  members[1].declared_size = (uint64_t{2} << 30) + 1;
  members[2].declared_size = uint64_t{2} << 30;
  box.write("a.zip", zip_archive(members, {.zip64 = true}));
  box.write("a.7z", seven_zip_archive(members, 1));
  for (const Path& archive : {box / "a.zip", box / "a.7z"}) {
    CHECK(text_at(archive / "a") == "a");
    CHECK(error_at(archive / "huge").starts_with("limit"));
    CHECK(text_at(archive / "z") == "z");
    CHECK(error_at(archive / "liar").starts_with("invalid"));
  }

  const Bytes zeros = pack_bzip2(Bytes(8 << 20));
  Bytes streams;
  for (int i = 0; i < 257; ++i) append(streams, zeros);
  box.write("a.bz2", streams);
  CHECK(error_at(box / "a.bz2/a").starts_with("limit"));

  const Bytes leaf = zip_archive({{"a", "a"}});
  Bytes nest = zip_archive({{"4.zip", leaf}, {"m.bsp", with_embedded_zip(source_map({}), leaf)}});
  for (const char* name : {"3.zip", "2.zip"}) nest = zip_archive({{name, nest}});
  box.write("1.zip", nest);
  CHECK(text_at(box / "1.zip/2.zip/3.zip/m.bsp/a") == "a");
  CHECK(contains(error_at(box / "1.zip/2.zip/3.zip/4.zip/a"), "4.zip: archives are nested more"));
}

TEST_CASE("archives: bzip2 holds one file and may be several streams") {
  const Sandbox box;
  Bytes file = pack_bzip2(noise(300'000));
  append(file, pack_bzip2(Bytes{'!'}));
  box.write("a.bsp.bz2", file);
  Bytes whole = noise(300'000);
  whole.push_back('!');
  CHECK(names_in(box / "a.bsp.bz2") == Names{"a.bsp"});
  CHECK((disk().read(box / "a.bsp.bz2/a.bsp") == whole));
}

TEST_CASE("archives: a solid 7z is passed at most twice in any order") {
  Members members = numbered_members(100, 20'000);
  Bytes file = seven_zip_archive(members);
  const Members in_order = members;
  std::ranges::reverse(members);
  for (int round = 0; round < 2; ++round) {
    const auto [passes, right] = cost_of_reading(file, members);
    CHECK(passes < 2.5);
    CHECK(right == 100);
    std::shuffle(members.begin(), members.end(), std::minstd_rand(round + 1));
  }
  CHECK(cost_of_reading(seven_zip_archive(in_order, 10), {in_order.back()}).first < 0.3);

  // Damage costs the rest of its block, and a search for where that ends.
  file = seven_zip_archive(in_order, 70);
  file[file.size() * 255 / 1000] ^= 0xFF;
  const auto [passes, right] = cost_of_reading(file, in_order);
  CHECK(passes < 5);
  CHECK(right >= 30 + 20);
  CHECK(right <= 30 + 26);
}

TEST_CASE("archives: threads and forked processes share what is open") {
  const Sandbox box;
  Members members = numbered_members(24, 2000);
  // More than a spool keeps in memory.
  for (Member& member : members) member.bytes.resize(250'000, member.bytes[0]);
  box.write("a.zip", zip_archive({{"b.zip", zip_archive(members, {ZipVariant::stored})},
                                  {"c.7z", seven_zip_archive(members)}}));
  for (const Path& archive : {box / "a.zip/b.zip", box / "a.zip/c.7z"}) {
    REQUIRE(holds(archive, {members[18]}));
    const pid_t child = fork();
    if (child == 0) _exit(holds(archive, members) ? 0 : 1);
    std::atomic<size_t> right = 0;
    parallel_for(members.size(), [&](size_t i) { right += holds(archive, {members[i]}) ? 1 : 0; });
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK(right == members.size());
  }
}

TEST_CASE("archives: what the zip writer writes is what unzip reads") {
  const Sandbox box;
  Members members = usual_members();
  MemorySink sink;
  ZipWriter writer(sink);
  for (const Member& member : members) writer.add(member.name, member.bytes);
  CHECK(contains(error_of([&] { writer.add("readme", {}); }), "there already"));
  writer.finish();
  CHECK(sink.size() < 45'000);
  box.write("a.pk3", sink.bytes());
  CHECK(holds(box / "a.pk3", members));
  box.must_run("LC_ALL=C.UTF-8 unzip a.pk3 -d out");
  CHECK(holds(box / "out", members));
  CHECK(contains(box.must_run("unzip -ZT a.pk3 readme").out, "19800101.000000"));
}

TEST_CASE("archives: those of zip and 7-Zip are read") {
  const Sandbox box;
  const Members members = usual_members();
  for (const Member& member : members) box.write(Path("in") / member.name, member.bytes);
  box.must_run(
      "seven=$(command -v 7zz || command -v 7z); "  // Its names on Debian 12 and 13.
      "export LC_ALL=C.UTF-8; cd in; zip -r ../a.zip .; zip -r -fz ../wide.zip .; "
      "zip -r - . | cat >../piped.zip; $seven a -mm=lzma:eos=off ../lzma.zip .; "
      "$seven a ../a.7z .; $seven a -m0=ppmd ../ppmd.7z .; zip -r -P word ../locked.zip .; "
      "$seven a -pword ../locked.7z .");
  for (const char* name : {"a.zip", "wide.zip", "piped.zip", "lzma.zip", "a.7z", "ppmd.7z"}) {
    INFO(name);
    CHECK(holds(box / name, members));
    CHECK(names_in(box / name).size() == members.size());
  }
  for (const char* name : {"locked.zip", "locked.7z"}) {
    CHECK(contains(error_at(box / name / "readme"), "it is encrypted"));
  }
}

TEST_CASE("archives: every entry of the real ones is read") {
  REQUIRE_CORPUS();
  const std::map<std::string, size_t> counts{
      {"packs/fence.wad", 1},           {"packs/hlwad.wad", 2},       {"packs/preload.vpk", 1},
      {"packs/quakespasm.pak", 8},      {"source/csgo_unlit.bsp", 2}, {"source/l4d2_unlit.bsp", 2},
      {"source/x360_shack.360.bsp", 5}, {"quake1/lq_e0m1.bsp", 0},    {"goldsrc/hl_model.bsp", 2}};
  for (const auto& [name, count] : counts) {
    INFO(name);
    const Path path = corpus() / "maps" / name;
    const ArchiveListing listing = list_archive(path).value();
    CHECK(listing.entries.size() == count);
    for (const ArchiveEntry& entry : listing.entries) {
      CHECK(disk().read(path / entry.name).value().size() == entry.size);
    }
  }
}

}  // namespace kiln::test
