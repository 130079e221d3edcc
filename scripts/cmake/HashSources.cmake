# cmake -P HashSources.cmake FILE, in the source folder: writes the hash of all that decides Kiln's
# results. It is the SHA-256 of what sha256sum prints for those files, sorted by name.
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} formats/*.?pp lib/*.?pp pipelines/*.?pp)
list(APPEND sources scripts/cmake/Compiler.cmake)
list(SORT sources)
set(listing "")
foreach(source IN LISTS sources)
  file(SHA256 ${source} hash)
  string(APPEND listing "${hash}  ${source}\n")
endforeach()
string(SHA256 hash "${listing}")
file(WRITE ${CMAKE_ARGV3} ${hash})
