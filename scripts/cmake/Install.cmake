# What `cmake --install` copies. No installed file names the prefix, so it may be moved.
set(CMAKE_INSTALL_DOCDIR share/doc/kiln CACHE PATH "Where the manual and the licence go")
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_target_property(programs commands MANUALLY_ADDED_DEPENDENCIES)
set(modules ${programs})
list(FILTER programs INCLUDE REGEX "^command_")
list(FILTER modules EXCLUDE REGEX "^command_")

# One search path serves the build folder and the prefix. To make room for rewriting it, CMake would
# add an empty entry, and the loader would then look for libraries among the user's assets.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(kiln ${modules} ${programs} PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(${modules} PROPERTIES INSTALL_RPATH "$ORIGIN")
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/../lib")

# kiln-env is imported as kiln::env, and kiln as kiln::cli.
foreach(program IN LISTS programs)
  string(REPLACE command_kiln- "" tool ${program})
  set_target_properties(${program} PROPERTIES EXPORT_NAME ${tool})
endforeach()
set_target_properties(command_kiln PROPERTIES EXPORT_NAME cli)

# The headers for a game, which need no library.
add_library(runtime INTERFACE)
target_compile_features(runtime INTERFACE cxx_std_17)
target_include_directories(runtime INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(kiln INTERFACE $<INSTALL_INTERFACE:kiln::runtime>)

install(TARGETS kiln runtime ${programs} EXPORT KilnTargets)
install(TARGETS ${modules} DESTINATION ${CMAKE_INSTALL_LIBDIR})
# These are a promise to users. All other headers are free to change.
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kiln)
install(DIRECTORY lib/runtime DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kiln)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Kiln)
set(version_file ${PROJECT_BINARY_DIR}/KilnConfigVersion.cmake)
# A game for any target may bake with the host's commands.
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(EXPORT KilnTargets NAMESPACE kiln:: DESTINATION ${config_folder})
install(FILES scripts/cmake/KilnConfig.cmake scripts/cmake/KilnAddAssets.cmake ${version_file}
  DESTINATION ${config_folder})

# Man pages and shell completion, from the option tables.
file(GLOB manual_sources CONFIGURE_DEPENDS tools/manuals/*.cpp)
add_executable(write-manuals ${manual_sources})
kiln_unify(write-manuals)
target_link_libraries(write-manuals PRIVATE kiln_cli)
set(manuals ${PROJECT_BINARY_DIR}/manuals)
set_target_properties(write-manuals PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(OUTPUT ${manuals}/man1/kiln.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manuals}
  COMMAND write-manuals ${manuals}
  DEPENDS write-manuals VERBATIM)
add_custom_target(manuals-and-completion ALL DEPENDS ${manuals}/man1/kiln.1)
install(DIRECTORY ${manuals}/man1 TYPE MAN)
install(DIRECTORY ${manuals}/bash/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ${manuals}/fish/ DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(DIRECTORY ${manuals}/zsh/ DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

install(FILES LICENSE TYPE DOC RENAME copyright)
# The manual and all that it links to lie as in the checkout, so that its links hold.
install(DIRECTORY docs examples TYPE DOC PATTERN node_modules EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY lib/runtime DESTINATION ${CMAKE_INSTALL_DOCDIR}/lib)
install(FILES README.md LICENSE TYPE DOC)
install(FILES lib/mesh/simplify/simplifier.hpp DESTINATION ${CMAKE_INSTALL_DOCDIR}/lib/mesh/simplify)
install(FILES testdata/demo/kiln.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/testdata/demo)
install(DIRECTORY testdata/demo DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln PATTERN baked EXCLUDE)
