# Parsing headers and instantiating their templates is most of what a source costs. So each folder of
# a layer, such as lib/mesh, compiles as one unit with its subfolders. File-local names must differ there.
option(KILN_UNITY "Compile many sources as one: faster at first, and slower after an edit" ON)

if(NOT KILN_UNITY)
  # In a unit, a variable would shadow the file-local names of other files.
  add_compile_options(-Wshadow)
endif()

function(kiln_unify target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KILN_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # A Highway kernel includes itself once for each instruction set, so it stays alone.
    file(STRINGS ${source} kernel REGEX "^#include <hwy/foreach_target.h>" LIMIT_COUNT 1)
    if(NOT kernel)
      cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      cmake_path(GET path PARENT_PATH folder)
      string(REGEX MATCH "^(tests/)?[^/]+(/[^/]+)?" family ${folder})
      string(REPLACE / _ group ${family})
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
