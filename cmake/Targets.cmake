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

# The installed library Nonzero::`part`. Its target and its file are nonzero, or nonzero_`part`.
function(nonzero_add_library part)
  string(REPLACE nonzero_nonzero nonzero target nonzero_${part})
  add_library(${target} ${NONZERO_LIBRARY_TYPE} ${ARGN})
  add_library(Nonzero::${part} ALIAS ${target})
  nonzero_own_target(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${part} POSITION_INDEPENDENT_CODE ON INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  install(TARGETS ${target} EXPORT ${target})
  install(EXPORT ${target} NAMESPACE Nonzero:: FILE ${target}Targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Nonzero)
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
