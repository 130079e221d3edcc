# All from the system; scripts/packages/build.txt names Debian's packages.
find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libdeflate libjpeg liblzma libwebp libxxhash libzstd spng zlib)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
# Not find_package: Debian's CMake config for it names files that need not be installed.
pkg_check_modules(oiio REQUIRED IMPORTED_TARGET OpenImageIO)

# Only for its version: in Debian 13 the file's folders are relative, and so lead nowhere.
pkg_check_modules(draco REQUIRED draco)
find_library(DRACO_LIBRARY draco REQUIRED)

find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(ASTCENC_LIBRARY astcenc REQUIRED)
find_path(ASTCENC_INCLUDE_DIR astcenc.h REQUIRED)
add_library(astcenc INTERFACE IMPORTED)
target_link_libraries(astcenc INTERFACE ${ASTCENC_LIBRARY})
target_include_directories(astcenc INTERFACE ${ASTCENC_INCLUDE_DIR})
if(NOT ASTCENC_LIBRARY MATCHES "\\.a$")
  target_compile_definitions(astcenc INTERFACE ASTCENC_DYNAMIC_LIBRARY)
endif()

# On x86 that leaves plain code, SSE4 and AVX2. Each further target would compile every kernel again,
# so a kernel that gains from AVX-512 asks for it in its own file.
target_compile_definitions(hwy::hwy INTERFACE "HWY_DISABLED_TARGETS=(HWY_SSSE3|(HWY_AVX2-1))")
