# Settings that Nonzero's own targets share.

function(nonzero_own_target target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE -Wall -Wextra)
  endif()
  if(NONZERO_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Adds sources that use no Kokkos to `target`, through the object library `part`. The host compiler builds
# them, which is quicker than nvcc and takes its vector extensions.
function(nonzero_add_host_sources target part)
  add_library(${part} OBJECT ${ARGN})
  nonzero_own_target(${part})
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper")
    target_compile_options(${part} PRIVATE --host-only)
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
endfunction()
