# Each limit of cmake/Versions.cmake, from both sides.
cmake_minimum_required(VERSION 3.21)
include(${SOURCE_DIR}/cmake/Versions.cmake)

function(expect pattern)
  nonzero_check_versions(refusal ${ARGN})
  if(NOT refusal MATCHES "${pattern}")
    message(SEND_ERROR "For ${ARGN}, expected '${pattern}', but the answer was '${refusal}'")
  endif()
endfunction()

set(accepted "^$")
set(as_cxx LANGUAGE CXX CMAKE 3.21.0)
expect("C\\+\\+20.*Kokkos 3.4.*is 3.3.01" KOKKOS 3.3.01 ${as_cxx})
expect(${accepted} KOKKOS 3.4.00 ${as_cxx})
expect("C\\+\\+20.*CUDA 12.*is 11.8.89" KOKKOS 4.7.1 NVCC 11.8.89 ${as_cxx})
expect("C\\+\\+20.*nvcc_wrapper.*4.0.01.*is 4.0.0" KOKKOS 4.0.0 NVCC 12.0.76 ${as_cxx})
expect(${accepted} KOKKOS 4.0.01 NVCC 12.0.76 ${as_cxx})
expect("CUDA 13.0.88 needs Kokkos 4.7.01.*is 4.7.0" KOKKOS 4.7.0 NVCC 13.0.88 ${as_cxx})
expect(${accepted} KOKKOS 4.7.1 NVCC 13.0.88 ${as_cxx})
expect("C\\+\\+20.*3.25.2.*is 3.25.1" KOKKOS 4.7.1 NVCC 12.4 LANGUAGE CUDA CMAKE 3.25.1)
expect(${accepted} KOKKOS 4.0.0 NVCC 12.4 LANGUAGE CUDA CMAKE 3.25.2)

# A Kokkos that the application builds itself does not tell its version.
expect(${accepted} KOKKOS NVCC 13.0.88 ${as_cxx})
expect("CUDA 12" KOKKOS NVCC 11.8.89 ${as_cxx})
