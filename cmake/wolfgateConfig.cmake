# find_package(wolfgate) gives the target wolfgate::wolfgate. This file is in <prefix>/share/wolfgate/cmake.
get_filename_component(_wolfgate_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_library(wolfgate_LIBRARY wolfgate NO_DEFAULT_PATH
  PATHS "${_wolfgate_prefix}" PATH_SUFFIXES "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib64 lib)

if(NOT wolfgate_LIBRARY)
  set(wolfgate_FOUND FALSE)
  set(wolfgate_NOT_FOUND_MESSAGE "the wolfgate library is not under ${_wolfgate_prefix}")
elseif(NOT TARGET wolfgate::wolfgate)
  add_library(wolfgate::wolfgate UNKNOWN IMPORTED)
  set_target_properties(wolfgate::wolfgate PROPERTIES
    IMPORTED_LOCATION "${wolfgate_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${_wolfgate_prefix}/include")
endif()
unset(_wolfgate_prefix)
