# The `sanitize` preset includes this right after project().
set(KILN_SANITIZE ON)

add_compile_options(
  -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

function(kiln_finish_sanitized_targets)
  # The sanitizers' runtime is in the program that loads the library.
  target_link_options(kiln PRIVATE LINKER:-z,undefs)

  # The parsers are in these layers. Counting the branches of lib/'s kernels would only slow them.
  target_compile_options(kiln_formats PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(kiln_pipelines PRIVATE -fsanitize=fuzzer-no-link)
  # The decoders of texture blocks are parsers too.
  file(GLOB decoders ${PROJECT_SOURCE_DIR}/lib/blocks/*/*decoder.cpp ${PROJECT_SOURCE_DIR}/lib/blocks/*/*block.cpp)
  set_source_files_properties(${decoders} PROPERTIES
    COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)

  # These only pass work on, and optimising instrumented code is most of the time that a build takes.
  foreach(target kiln_pipelines kiln_cli kiln-tests)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()

  # The ordinary build finds missing includes, so this one can afford to hide them.
  foreach(target kiln_lib kiln_formats kiln_pipelines kiln_cli kiln_samples)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <filesystem> <functional> <map> <ranges> <set> <fmt/format.h> <glm/glm.hpp>)
  endforeach()

  # A precompiled header serves one level of optimisation, and the test cases have none.
  file(GLOB support ${PROJECT_SOURCE_DIR}/tests/support/*.cpp)
  set_source_files_properties(${support} TARGET_DIRECTORY kiln-tests PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  list(FILTER support EXCLUDE REGEX "/main\\.cpp$")
  set_source_files_properties(${support} TARGET_DIRECTORY kiln-tests PROPERTIES COMPILE_OPTIONS -O1)
  target_precompile_headers(kiln-tests PRIVATE <kiln/tests/support/test.hpp> <fmt/format.h> <glm/glm.hpp>)
endfunction()
cmake_language(DEFER CALL kiln_finish_sanitized_targets)
