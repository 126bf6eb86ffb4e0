# The ABI only grows, so any version that is new enough will do. The header says which this is.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../../include/wolfgate.h" _definition REGEX "^#define WOLFGATE_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" PACKAGE_VERSION "${_definition}")
if(PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
