cmake_policy(VERSION 3.20...3.25)

# Appends `text` to the shell command in `variable`, as one word.
function(_kiln_append_word variable text)
  string(REPLACE "'" "'\\''" text "${text}")
  set(${variable} "${${variable}} '${text}'" PARENT_SCOPE)
endfunction()

# kiln_add_assets(<target> MANIFEST <file> [OUTPUT <dir>] [CACHE <dir>|off] [ALL]
#                 [PLATFORMS <name>...] [BYPRODUCTS <file>...] [ARGS <argument>...])
#
# A target that runs kiln-build whenever it is built. Kiln knows by content what is out of date,
# which a build tool's dates cannot tell. See build-systems.md in the manual.
function(kiln_add_assets target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "MANIFEST;OUTPUT;CACHE" "PLATFORMS;BYPRODUCTS;ARGS")
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES ARGS BYPRODUCTS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_add_assets: unknown argument '${arg_UNPARSED_ARGUMENTS}'. "
      "Options for kiln-build go after ARGS.")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "kiln_add_assets: ${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  elseif(NOT DEFINED arg_MANIFEST)
    message(FATAL_ERROR "kiln_add_assets: name the manifest, as in MANIFEST kiln.json.")
  endif()
  if(NOT DEFINED arg_OUTPUT)
    set(arg_OUTPUT baked)
  endif()
  cmake_path(ABSOLUTE_PATH arg_MANIFEST BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  get_target_property(builder kiln::build LOCATION)
  set(command exec)
  foreach(word IN ITEMS "${builder}" "${arg_MANIFEST}" --output "${arg_OUTPUT}")
    _kiln_append_word(command "${word}")
  endforeach()
  if(DEFINED arg_CACHE)
    _kiln_append_word(command "--cache=${arg_CACHE}")
  endif()
  foreach(name IN LISTS arg_PLATFORMS)
    _kiln_append_word(command "--platform=${name}")
  endforeach()
  foreach(word IN LISTS arg_ARGS)
    _kiln_append_word(command "${word}")
  endforeach()
  # In a script of its own, since even with VERBATIM the generators give meaning to $(...) and $<...>.
  set(script "CMakeFiles/kiln-${target}.sh")
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${script}" "${command}\n")

  set(byproducts "")
  foreach(file IN LISTS arg_BYPRODUCTS)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${arg_OUTPUT}")
    list(APPEND byproducts "${file}")
  endforeach()
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${target} ${all} COMMAND sh "${script}" BYPRODUCTS ${byproducts}
    COMMENT "Baking ${target}" USES_TERMINAL VERBATIM)
  set_property(TARGET ${target} PROPERTY KILN_OUTPUT "${arg_OUTPUT}")
endfunction()
