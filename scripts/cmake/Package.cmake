# The Debian package that `cpack` makes of what is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME kiln)
set(CPACK_PACKAGE_CONTACT "The Kiln project")
set(CPACK_PACKAGE_DESCRIPTION
  "Commands that bake textures, environments, lightmaps and characters into
runtime-ready game data, with a cache by content. It includes the library,
its headers and a CMake package.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
# Depends is read off the binaries, the modules included.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
