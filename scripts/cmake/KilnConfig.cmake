# What find_package(Kiln) reads. It needs no other package.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Kiln_FOUND FALSE)
  set(Kiln_NOT_FOUND_MESSAGE "Kiln's package needs CMake 3.20 or later.")
  return()
endif()

# Found through the link from /lib to /usr/lib, the targets would take / for their prefix.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _kiln_folder)
include("${_kiln_folder}/KilnTargets.cmake")
include("${_kiln_folder}/KilnAddAssets.cmake")
unset(_kiln_folder)
