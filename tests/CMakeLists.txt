find_package(Catch2 REQUIRED)
include(Catch)

# Made-up inputs, for the tests, the demo and the benchmark.
file(GLOB sample_sources CONFIGURE_DEPENDS samples/*.cpp)
add_library(kiln_samples STATIC ${sample_sources})
kiln_unify(kiln_samples)
kiln_expose_headers(kiln_samples tests kiln/tests)
target_link_libraries(kiln_samples PUBLIC kiln PRIVATE BZip2::BZip2 PkgConfig::codecs)

add_executable(kiln-generate generate.cpp)
target_link_libraries(kiln-generate PRIVATE kiln_samples)

# What the manual's GLSL is held to, by scripts/test-clients.sh.
add_executable(kiln-shade clients/shade.cpp)
target_link_libraries(kiln-shade PRIVATE kiln)

# The peer of the fog benchmark.
add_executable(stb-perlin bench/stb_perlin.cpp)
target_link_libraries(stb-perlin PRIVATE PkgConfig::stb)

# The meter of the block encoders, with their yardstick.
add_executable(kiln-codecs EXCLUDE_FROM_ALL bench/codecs.cpp)
target_link_libraries(kiln-codecs PRIVATE kiln PkgConfig::stb)

# The meter of the runtime header for multi-resolution meshes.
add_executable(kiln-posing EXCLUDE_FROM_ALL bench/posing.cpp)
target_link_libraries(kiln-posing PRIVATE kiln_samples)

# The inputs and the peer of the build benchmark.
add_executable(kiln-tiles EXCLUDE_FROM_ALL bench/tiles.cpp)
target_link_libraries(kiln-tiles PRIVATE kiln_samples)
add_executable(kiln-bare-bakes EXCLUDE_FROM_ALL bench/bare_bakes.cpp)
target_link_libraries(kiln-bare-bakes PRIVATE kiln)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(kiln_test_support OBJECT ${support_sources})
kiln_unify(kiln_test_support)
target_link_libraries(kiln_test_support PUBLIC kiln_samples Catch2::Catch2 hwy::hwy
  meshoptimizer::meshoptimizer PkgConfig::codecs ${DRACO_LIBRARY})
target_compile_definitions(kiln_test_support PUBLIC
  CATCH_CONFIG_DISABLE_MATCHERS CATCH_CONFIG_FAST_COMPILE)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "KILN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";KILN_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(kiln-tests main.cpp ${test_sources})
kiln_unify(kiln-tests)
add_dependencies(kiln-tests commands manuals-and-completion)
target_link_libraries(kiln-tests PRIVATE kiln_test_support)
# Optimising Catch2's macros takes far longer than it saves. Heavy loops belong in support/.
target_compile_options(kiln-tests PRIVATE -O0)
set_target_properties(kiln-tests kiln-generate kiln-shade stb-perlin kiln-tiles kiln-bare-bakes kiln-codecs
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

catch_discover_tests(kiln-tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 300)

add_subdirectory(fuzz)
