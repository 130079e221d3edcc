cmake_minimum_required(VERSION 3.25)
project(Kiln VERSION 0.2.0 DESCRIPTION "Offline asset baking for games" LANGUAGES CXX)

# Off for users, whose compiler may be newer than any that Kiln has met.
option(KILN_WERROR "Treat compiler warnings as errors" "$ENV{KILN_WERROR}")
option(KILN_BUILD_TESTS "Build the tests and their data generator" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(scripts/cmake/Compiler.cmake)
include(scripts/cmake/Dependencies.cmake)
include(scripts/cmake/Layers.cmake)
include(scripts/cmake/Unity.cmake)
include(scripts/cmake/Versions.cmake)

# Each layer sees its own headers and those of the layers that it names.
kiln_layer(lib INCLUDED_AS kiln)
target_link_libraries(kiln_lib PUBLIC fmt::fmt glm::glm PRIVATE hwy::hwy TBB::tbb PkgConfig::stb)
target_link_libraries(kiln_lib PRIVATE
  meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json ${UTF8PROC_LIBRARY})

kiln_layer(formats INCLUDED_AS kiln/formats ABOVE lib)
target_link_libraries(kiln_formats PRIVATE
  astcenc BZip2::BZip2 meshoptimizer::meshoptimizer PkgConfig::codecs
  ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})

kiln_layer(pipelines INCLUDED_AS kiln/pipelines ABOVE formats)
# The public headers have the same names here as when they are installed.
set(public_headers pipelines/builder.hpp pipelines/kiln.hpp)
foreach(header IN LISTS public_headers)
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header}
    ${PROJECT_BINARY_DIR}/include/pipelines/kiln/${name} SYMBOLIC)
endforeach()
set_source_files_properties(pipelines/kiln.cpp PROPERTIES
  COMPILE_DEFINITIONS KILN_VERSION="${PROJECT_VERSION}")

# Users see one library.
add_library(kiln SHARED ${source_hash_object})
add_library(kiln::kiln ALIAS kiln)
target_link_libraries(kiln PUBLIC "$<BUILD_INTERFACE:kiln_lib;kiln_formats;kiln_pipelines>")
set_target_properties(kiln PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(kiln PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)

add_custom_target(commands ALL)

# Libraries that are slow to load, which libkiln loads on first need.
kiln_module(assimp formats/models/assimp PkgConfig::assimp)
kiln_module(draco formats/models/draco ${DRACO_LIBRARY})
kiln_module(oiio formats/oiio PkgConfig::oiio)
kiln_module(openexr formats/openexr PkgConfig::openexr)
kiln_module(libarchive formats/archives/libarchive PkgConfig::libarchive)

# What each of Kiln's own programs links. AddressSanitizer brings an allocator of its own.
add_library(kiln_program INTERFACE)
target_link_libraries(kiln_program INTERFACE kiln)
if(NOT KILN_SANITIZE)
  add_library(kiln_allocation OBJECT tools/allocation/operator_new.cpp)
  target_link_libraries(kiln_allocation PRIVATE kiln)
  target_sources(kiln_program INTERFACE $<TARGET_OBJECTS:kiln_allocation>)
endif()

# What kiln::Builder starts. Like the modules, it lies beside libkiln.
add_executable(kiln-worker tools/worker/main.cpp)
set_target_properties(kiln-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(kiln-worker PRIVATE kiln_program)
add_dependencies(commands kiln-worker)

file(GLOB cli_sources CONFIGURE_DEPENDS tools/cli/*.cpp)
add_library(kiln_cli STATIC ${cli_sources})
kiln_unify(kiln_cli)
kiln_expose_headers(kiln_cli tools kiln/tools)
target_link_libraries(kiln_cli PUBLIC kiln PRIVATE CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(kiln_cli PRIVATE KILN_VERSION="${PROJECT_VERSION}")

file(GLOB mains CONFIGURE_DEPENDS tools/*.cpp)
foreach(main IN LISTS mains)
  cmake_path(GET main STEM command)
  add_executable(command_${command} ${main})
  set_target_properties(command_${command} PROPERTIES OUTPUT_NAME ${command})
  target_link_libraries(command_${command} PRIVATE kiln_cli kiln_program)
  add_dependencies(commands command_${command})
endforeach()

include(scripts/cmake/Install.cmake)
include(scripts/cmake/Package.cmake)

if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # Built by scripts/test-install.sh as a project of its own. This gives clang-tidy its flags.
  add_library(outside_game OBJECT EXCLUDE_FROM_ALL
    tests/install/game/batch.cpp tests/install/game/editor.cpp tests/install/game/player.cpp)
  target_link_libraries(outside_game PRIVATE kiln)
endif()
