# How the sources that include Kokkos are compiled. Included last, when every target has its sources and libraries.

# Sets `result` to whether `target` gets Kokkos' headers through the libraries in its `property`.
function(nonzero_sees_kokkos result target property)
  get_target_property(libraries ${target} ${property})
  list(TRANSFORM libraries REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
  set(sees OFF)
  foreach(library IN LISTS libraries)
    if(library MATCHES "^Kokkos::")
      set(sees ON)
    elseif(NOT sees AND TARGET "${library}")
      nonzero_sees_kokkos(sees ${library} INTERFACE_LINK_LIBRARIES)
    endif()
  endforeach()
  set(${result} ${sees} PARENT_SCOPE)
endfunction()

# Sets `result` to the absolute paths of the C++ sources of `target`.
function(nonzero_cpp_sources result target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM sources PREPEND "${folder}/" REGEX "^[^/]")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# With Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE, nothing else sends a .cpp file to the GPU's compiler.
function(nonzero_compile_kernels_as language)
  foreach(target IN LISTS ARGN)
    nonzero_sees_kokkos(sees ${target} LINK_LIBRARIES)
    nonzero_cpp_sources(sources ${target})
    if(sees AND sources)
      set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
    endif()
  endforeach()
  string(TOLOWER ${language}_std_20 standard)
  target_compile_features(nonzero PUBLIC ${standard})
  if(language STREQUAL "CUDA")
    # CMake would give the library and its user a static runtime each, and neither knows the other's kernels.
    target_link_libraries(nonzero PUBLIC CUDA::cudart)
  endif()
endfunction()

# It costs 6 s and saves 1.2 s a source with g++ 12, so it is for the targets that have many. Further arguments are
# further headers.
function(nonzero_precompile_kokkos target)
  target_precompile_headers(${target} PRIVATE <Kokkos_Core.hpp> <algorithm> <functional> <memory> <sstream> <vector>
    ${ARGN})
  nonzero_cpp_sources(sources ${target})
  foreach(source IN LISTS sources)
    get_source_file_property(own_options ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    if(own_options)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

get_property(own_targets GLOBAL PROPERTY NONZERO_OWN_TARGETS)
if(NOT NONZERO_KOKKOS_LANGUAGE STREQUAL "CXX")
  nonzero_compile_kernels_as(${NONZERO_KOKKOS_LANGUAGE} ${own_targets})
elseif(NONZERO_PRECOMPILE_KOKKOS)
  nonzero_precompile_kokkos(nonzero)
  if(nonzero-tests IN_LIST own_targets)
    nonzero_precompile_kokkos(nonzero-tests <gtest/gtest.h> <nonzero/nonzero.hpp>)
  endif()
endif()
