# What the cache's keys say of the libraries that cannot tell their versions at run time, or that
# would have to be loaded for it. astcenc has no version at all, so its bytes stand in.
file(SHA1 ${ASTCENC_LIBRARY} astcenc_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ASTCENC_LIBRARY})

string(JOIN " " built_with
  kiln/${PROJECT_VERSION}
  assimp/${assimp_VERSION}
  astcenc/${astcenc_hash}
  draco/${draco_VERSION}
  libdeflate/${codecs_libdeflate_VERSION}
  libjpeg/${codecs_libjpeg_VERSION}
  meshoptimizer/${meshoptimizer_VERSION}
  openexr/${openexr_VERSION}
  openimageio/${oiio_VERSION})
set_source_files_properties(formats/versions/versions.cpp PROPERTIES
  COMPILE_DEFINITIONS "KILN_BUILT_WITH=\"${built_with}\"")

# The hash of Kiln's own sources. The linker takes it in as data, so an edit compiles nothing more.
file(GLOB_RECURSE hashed_sources CONFIGURE_DEPENDS formats/*.?pp lib/*.?pp pipelines/*.?pp)
set(hash_script ${CMAKE_CURRENT_LIST_DIR}/HashSources.cmake)
set(source_hash_object ${PROJECT_BINARY_DIR}/source_hash.o)
add_custom_command(OUTPUT ${source_hash_object}
  COMMAND ${CMAKE_COMMAND} -E chdir ${PROJECT_SOURCE_DIR}
    ${CMAKE_COMMAND} -P ${hash_script} ${PROJECT_BINARY_DIR}/source_hash
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -Wl,-z,noexecstack,-b,binary,source_hash -o source_hash.o
  DEPENDS ${hashed_sources} ${hash_script} ${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake
  COMMENT "Hashing the sources" VERBATIM)
