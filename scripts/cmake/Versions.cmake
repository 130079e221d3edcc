# What the cache's keys say of the libraries that cannot tell their versions at run time, or that
# would have to be loaded for it. astcenc has no version at all, so its bytes stand in.
file(SHA1 ${ASTCENC_LIBRARY} astcenc_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ASTCENC_LIBRARY})

string(JOIN " " built_with
  kiln/${PROJECT_VERSION}
  assimp/${assimp_VERSION}
  astcenc/${astcenc_hash}
  libdeflate/${codecs_libdeflate_VERSION}
  libjpeg/${codecs_libjpeg_VERSION}
  meshoptimizer/${meshoptimizer_VERSION}
  openexr/${openexr_VERSION}
  openimageio/${oiio_VERSION})
set_source_files_properties(formats/versions/library_versions.cpp PROPERTIES
  COMPILE_DEFINITIONS "KILN_BUILT_WITH=\"${built_with}\"")
