# Which versions of Kokkos, CUDA and CMake compile C++20 together.

# Sets `refusal` to the reason why these cannot build Nonzero, or to nothing. NVCC is absent where that is not the
# compiler, and KOKKOS where Kokkos does not tell its version. LANGUAGE is the one that CMake compiles kernels as.
function(nonzero_check_versions refusal)
  cmake_parse_arguments(has "" "KOKKOS;NVCC;CMAKE;LANGUAGE" "" ${ARGN})
  set(reason "")
  if(has_KOKKOS AND has_KOKKOS VERSION_LESS 3.4)
    set(reason "Nonzero is C++20, which needs Kokkos 3.4 or later, but this Kokkos is ${has_KOKKOS}.")
  elseif(has_NVCC AND has_NVCC VERSION_LESS 12)
    set(reason "Nonzero is C++20, which nvcc compiles from CUDA 12 on, but this CUDA is ${has_NVCC}.")
  elseif(has_NVCC AND has_KOKKOS AND has_LANGUAGE STREQUAL "CXX" AND has_KOKKOS VERSION_LESS 4.0.1)
    set(reason "Nonzero is C++20, which nvcc_wrapper takes from Kokkos 4.0.01 on, but this Kokkos is ${has_KOKKOS}.")
  elseif(has_NVCC VERSION_GREATER_EQUAL 13 AND has_KOKKOS AND has_KOKKOS VERSION_LESS 4.7.1)
    set(reason "CUDA ${has_NVCC} needs Kokkos 4.7.01 or later, but this Kokkos is ${has_KOKKOS}.")
  elseif(has_NVCC AND has_LANGUAGE STREQUAL "CUDA" AND has_CMAKE VERSION_LESS 3.25.2)
    set(reason "Nonzero is C++20, which CMake's CUDA language has from 3.25.2 on, but this CMake is ${has_CMAKE}.")
  endif()
  set(${refusal} "${reason}" PARENT_SCOPE)
endfunction()
