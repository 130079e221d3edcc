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
  set_source_files_properties(${decoders} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

  # These only pass work on, and optimising instrumented code is most of the time that a build takes.
  foreach(target kiln_pipelines kiln_cli)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
endfunction()
cmake_language(DEFER CALL kiln_finish_sanitized_targets)
