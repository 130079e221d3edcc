# Someone else's project, which knows Kiln only as installed.
cmake_minimum_required(VERSION 3.20)
project(Game LANGUAGES CXX)
find_package(Kiln 0.1 REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(editor editor.cpp)
target_link_libraries(editor PRIVATE kiln::kiln)
find_package(Threads REQUIRED)
add_executable(batch batch.cpp)
target_link_libraries(batch PRIVATE kiln::kiln Threads::Threads)
add_executable(player player.cpp)
target_link_libraries(player PRIVATE kiln::runtime)

set(odd [=[it's $(art) $<1:x> #1; "50%" `a` & é]=])
kiln_add_assets(odd MANIFEST "${odd}/kiln.json" OUTPUT "${odd}" CACHE "cache ${odd}" ALL
  ARGS --junit "${odd}.xml")

kiln_add_assets(ports MANIFEST "${odd}/platforms.json" OUTPUT ports PLATFORMS pc "Steam Deck" ALL)

kiln_add_assets(assets MANIFEST "${odd}/kiln.json" CACHE off BYPRODUCTS wall.ktx2)
add_custom_command(OUTPUT wall.txt
  COMMAND kiln::inspect baked/wall.ktx2 > wall.txt
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/baked/wall.ktx2")
add_custom_target(listing ALL DEPENDS wall.txt)
add_dependencies(listing assets)
