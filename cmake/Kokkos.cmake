# Finds the application's Kokkos and Kokkos Kernels, and takes the backends, the language of the kernels and the kind
# of library from them.
include(cmake/NonzeroKokkos.cmake)
include(cmake/Versions.cmake)

# CMake would remember the refused Kokkos, and not look at the one that the user names next.
function(nonzero_refuse_kokkos reason)
  set(refused "${Kokkos_DIR}")
  unset(Kokkos_DIR CACHE)
  if(refused)
    string(APPEND reason "\nKokkos was found in ${refused}. Kokkos_ROOT names another.")
  endif()
  message(FATAL_ERROR "${reason}")
endfunction()

nonzero_take_kokkos_of_trilinos()
if(NOT TARGET Kokkos::kokkos)
  # The system may have one that nobody asked for: it comes last, and never stands in for a mistyped Kokkos_ROOT.
  if(Kokkos_ROOT OR NOT "$ENV{Kokkos_ROOT}" STREQUAL "")
    find_package(Kokkos QUIET NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH)
  else()
    find_package(Kokkos QUIET HINTS ${PROJECT_SOURCE_DIR}/build/deps)
  endif()
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Nonzero needs Kokkos 3.4 or later. Set Kokkos_ROOT to its prefix, or use scripts/build.")
  endif()
endif()
nonzero_kokkos_core(NONZERO_KOKKOS_CORE)
nonzero_mend_kokkos_includes()

# Kokkos' variables are out of sight when another directory found or built it; its targets are not.
get_target_property(kokkos_options ${NONZERO_KOKKOS_CORE} INTERFACE_COMPILE_OPTIONS)
set(NONZERO_KOKKOS_LANGUAGE CXX)
if(kokkos_options MATCHES "COMPILE_LANGUAGE:(CUDA|HIP)>")
  set(NONZERO_KOKKOS_LANGUAGE ${CMAKE_MATCH_1})
endif()
set(NONZERO_CUDA OFF)
set(nvcc_version "")
if(Kokkos_ENABLE_CUDA OR kokkos_options MATCHES "sm_[0-9]" OR NONZERO_KOKKOS_LANGUAGE STREQUAL "CUDA")
  set(NONZERO_CUDA ON)
  find_package(CUDAToolkit REQUIRED)
  if(NOT Kokkos_CXX_COMPILER_ID MATCHES "Clang|NVHPC" AND NOT kokkos_options MATCHES "cuda-gpu-arch")
    set(nvcc_version ${CUDAToolkit_VERSION})
  endif()
endif()

nonzero_check_versions(refusal
  KOKKOS ${Kokkos_VERSION} NVCC ${nvcc_version} CMAKE ${CMAKE_VERSION} LANGUAGE ${NONZERO_KOKKOS_LANGUAGE})
if(refusal)
  nonzero_refuse_kokkos("${refusal}")
endif()
if(NONZERO_EXPECTED_BACKEND AND NOT NONZERO_EXPECTED_BACKEND IN_LIST Kokkos_DEVICES)
  nonzero_refuse_kokkos("This Kokkos has ${Kokkos_DEVICES}, but not ${NONZERO_EXPECTED_BACKEND}.")
endif()

nonzero_enable_kokkos_language(${NONZERO_KOKKOS_LANGUAGE})
set(CMAKE_${NONZERO_KOKKOS_LANGUAGE}_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_${NONZERO_KOKKOS_LANGUAGE}_EXTENSIONS OFF)

# Its name does not tell, since an MPI compiler may stand in front of it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --version OUTPUT_VARIABLE compiler_banner ERROR_QUIET)
set(NONZERO_NVCC_WRAPPER OFF)
if(compiler_banner MATCHES "nvcc")
  set(NONZERO_NVCC_WRAPPER ON)
endif()

# A shared library over a static Kokkos would put a second Kokkos in the process.
get_target_property(kokkos_type ${NONZERO_KOKKOS_CORE} TYPE)
if(kokkos_type STREQUAL "SHARED_LIBRARY")
  set(NONZERO_LIBRARY_TYPE SHARED)
else()
  set(NONZERO_LIBRARY_TYPE STATIC)
endif()

nonzero_find_kokkos_kernels()
set(NONZERO_KOKKOS_KERNELS OFF)
if(TARGET Kokkos::kokkoskernels)
  set(NONZERO_KOKKOS_KERNELS ON)
endif()
