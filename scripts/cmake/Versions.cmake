# What the cache's keys say of the libraries that cannot tell their versions at run time, or that
# would have to be loaded for it. astcenc and stb have no version at all, so their bytes stand in.
find_file(STB_DXT_HEADER stb_dxt.h HINTS ${stb_INCLUDE_DIRS} PATH_SUFFIXES stb REQUIRED)
file(SHA1 ${STB_DXT_HEADER} stb_dxt_hash)
file(SHA1 ${ASTCENC_LIBRARY} astcenc_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${STB_DXT_HEADER} ${ASTCENC_LIBRARY})

string(JOIN " " built_with
  kiln/${PROJECT_VERSION}
  assimp/${assimp_VERSION}
  astcenc/${astcenc_hash}
  libdeflate/${codecs_libdeflate_VERSION}
  libjpeg/${codecs_libjpeg_VERSION}
  meshoptimizer/${meshoptimizer_VERSION}
  openexr/${openexr_VERSION}
  openimageio/${oiio_VERSION}
  stb_dxt/${stb_dxt_hash})
set_source_files_properties(formats/versions/library_versions.cpp PROPERTIES
  COMPILE_DEFINITIONS "KILN_BUILT_WITH=\"${built_with}\"")
