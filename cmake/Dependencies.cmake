# Finds the application's Kokkos, and takes the backends and the kind of library from it.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos QUIET)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Nonzero needs Kokkos 3.4 or later. Set Kokkos_ROOT to its prefix, or use scripts/build.")
  elseif(Kokkos_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Nonzero needs Kokkos 3.4 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}.")
  endif()
endif()
find_package(ZLIB REQUIRED)

# Optional. Only one that was installed beside this Kokkos is sure to have been built on it.
if(NOT TARGET Kokkos::kokkoskernels AND Kokkos_DIR)
  if(KokkosKernels_ROOT OR DEFINED ENV{KokkosKernels_ROOT})
    find_package(KokkosKernels REQUIRED)
  else()
    find_package(KokkosKernels QUIET NO_DEFAULT_PATH PATHS ${Kokkos_DIR}/../KokkosKernels)
  endif()
endif()

set(NONZERO_KOKKOS_KERNELS OFF)
if(TARGET Kokkos::kokkoskernels)
  set(NONZERO_KOKKOS_KERNELS ON)
endif()

# Kokkos' variables are out of sight when another directory found or built it; its targets are not.
set(NONZERO_CUDA OFF)
get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
if(Kokkos_ENABLE_CUDA OR kokkos_options MATCHES "sm_[0-9]")
  set(NONZERO_CUDA ON)
  find_package(CUDAToolkit REQUIRED)
endif()

if(NONZERO_EXPECTED_BACKEND AND NOT NONZERO_EXPECTED_BACKEND IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has ${Kokkos_DEVICES}, but not ${NONZERO_EXPECTED_BACKEND}. "
                      "Set Kokkos_ROOT to one that has it.")
endif()

# A shared library over a static Kokkos would put a second Kokkos in the process.
get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(kokkos_type STREQUAL "SHARED_LIBRARY")
  set(NONZERO_LIBRARY_TYPE SHARED)
else()
  set(NONZERO_LIBRARY_TYPE STATIC)
endif()
