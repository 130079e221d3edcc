# Every build knows how to compile these, so that lint covers them. Only clang's can link them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(kiln_fuzz_targets PUBLIC kiln_samples PkgConfig::codecs)

if(KILN_SANITIZE)
  target_compile_options(kiln_fuzz_targets PRIVATE -O0)
  add_executable(kiln-fuzz)
  target_link_libraries(kiln-fuzz PRIVATE kiln_fuzz_targets)
  target_link_options(kiln-fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(kiln-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
