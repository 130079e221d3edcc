# Makes the headers in `folder` includable as "<prefix>/...", for `target` and what links it. Since the
# source tree itself is on no include path, an include that points upwards does not compile.
function(kiln_expose_headers target folder prefix)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  cmake_path(GET prefix PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${prefix} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# The target kiln_<folder>, from all sources in that folder but those of modules.
function(kiln_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "INCLUDED_AS;ABOVE" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  file(GLOB_RECURSE modules RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/module.cpp)
  list(TRANSFORM modules REPLACE "module\\.cpp$" "")
  foreach(module IN LISTS modules)
    list(FILTER sources EXCLUDE REGEX "^${module}")
  endforeach()
  add_library(kiln_${folder} OBJECT ${sources})
  kiln_expose_headers(kiln_${folder} ${folder} ${layer_INCLUDED_AS})
  if(layer_ABOVE)
    target_link_libraries(kiln_${folder} PUBLIC kiln_${layer_ABOVE})
  endif()
endfunction()

# kiln-<name>.so beside libkiln, from a folder that has a module.cpp.
function(kiln_module name folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(kiln_${name} MODULE ${sources})
  set_target_properties(kiln_${name} PROPERTIES PREFIX "" OUTPUT_NAME kiln-${name} SUFFIX .so)
  target_link_libraries(kiln_${name} PRIVATE kiln ${library})
  add_dependencies(commands kiln_${name})
endfunction()
