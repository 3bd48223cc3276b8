# Makes a Kokkos and a Kokkos Kernels look the same whether they stand alone or inside Trilinos. Nonzero's build and
# its installed package both use these.
cmake_policy(VERSION 3.16...3.21)

# Trilinos includes its packages' files without find_package, which leaves Kokkos_DIR and Kokkos_VERSION unset.
macro(nonzero_take_kokkos_of_trilinos)
  if(NOT Kokkos_DIR AND Trilinos_DIR AND Trilinos_LIBRARIES MATCHES "[Kk]okkos")
    find_package(Kokkos QUIET NO_DEFAULT_PATH PATHS "${Trilinos_DIR}/../Kokkos")
  endif()
endmacro()

# Sets `core` to the target of Kokkos' core library, which has another name in an older Trilinos.
function(nonzero_kokkos_core core)
  set(names Kokkos::kokkoscore KokkosCore::kokkoscore ${Kokkos_LIBRARIES})
  foreach(name IN LISTS names)
    if(name MATCHES "kokkoscore$" AND TARGET ${name})
      set(${core} ${name} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} defines no target for its core library.")
endfunction()

# Debian's Trilinos 13.2 gives Kokkos::kokkos an include folder that does not exist; its variable has the right one.
function(nonzero_mend_kokkos_includes)
  if(NOT TARGET Kokkos::kokkoscore AND Kokkos_INCLUDE_DIRS)
    set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${Kokkos_INCLUDE_DIRS})
  endif()
endfunction()

# Defines Kokkos::kokkoskernels if there is a Kokkos Kernels: the application's, the one that KokkosKernels_ROOT names,
# the one beside Kokkos, or one in the folders given. Any other may have been built on another Kokkos.
macro(nonzero_find_kokkos_kernels)
  if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::kokkoskernels)
    if(KokkosKernels_ROOT OR NOT "$ENV{KokkosKernels_ROOT}" STREQUAL "")
      find_package(KokkosKernels REQUIRED NO_DEFAULT_PATH PATHS ${KokkosKernels_ROOT} ENV KokkosKernels_ROOT)
    elseif(Kokkos_DIR)
      find_package(KokkosKernels QUIET NO_DEFAULT_PATH PATHS "${Kokkos_DIR}/../KokkosKernels" ${ARGN})
    endif()
  endif()
  if(NOT TARGET Kokkos::kokkoskernels)
    nonzero_name_kernels_of_trilinos()
  endif()
endmacro()

function(nonzero_name_kernels_of_trilinos)
  if(TARGET KokkosKernels::kokkoskernels)
    set(libraries KokkosKernels::kokkoskernels)
  elseif(KokkosKernels_LIBRARIES)
    set(libraries ${KokkosKernels_LIBRARIES})
    nonzero_kokkos_core(core)
    if(NOT core IN_LIST libraries)
      set(foreign "${KokkosKernels_DIR}")
      unset(KokkosKernels_DIR CACHE)
      message(FATAL_ERROR "The Kokkos Kernels in ${foreign} was built on another Kokkos than the one in ${Kokkos_DIR}. "
                          "Take both from one Trilinos, or neither.")
    endif()
  else()
    return()
  endif()
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_link_libraries(Kokkos::kokkoskernels INTERFACE ${libraries} Kokkos::kokkos)
endfunction()

# Enables CUDA or HIP as a language of CMake, for the GPU that Kokkos was built for.
macro(nonzero_enable_kokkos_language language)
  if(NOT CMAKE_${language}_COMPILER_LOADED)
    if(NOT DEFINED CMAKE_${language}_ARCHITECTURES AND Kokkos_${language}_ARCHITECTURES)
      set(CMAKE_${language}_ARCHITECTURES ${Kokkos_${language}_ARCHITECTURES})
    endif()
    enable_language(${language})
  endif()
endmacro()

# Finds a package of the Trilinos that Kokkos is part of. Any other was built on another Kokkos.
macro(nonzero_find_in_trilinos package)
  nonzero_is_whole_in_trilinos(${package}_FOUND ${package})
  if(${package}_FOUND)
    find_package(${package} QUIET NO_DEFAULT_PATH PATHS "${Kokkos_DIR}/../${package}")
  endif()
endmacro()

# Debian can install a package's CMake file without those that it includes, and reading it would then be an error.
function(nonzero_is_whole_in_trilinos result package)
  set(${result} OFF PARENT_SCOPE)
  set(folder "${Kokkos_DIR}/../${package}")
  if(NOT EXISTS "${folder}/${package}Config.cmake")
    return()
  endif()
  file(STRINGS "${folder}/${package}Config.cmake" includes REGEX "^include.*/\\.\\./.*Config\\.cmake")
  foreach(line IN LISTS includes)
    string(REGEX MATCH "\\.\\./.*\\.cmake" file "${line}")
    if(NOT EXISTS "${folder}/${file}")
      return()
    endif()
  endforeach()
  set(${result} ON PARENT_SCOPE)
endfunction()
