# For the tests that only configure. `mock` is a copy of mock_trilinos/, and `nonzero` and `user` are the commands that
# configure a copy of the library and trilinos_user/. Neither copy has a build/deps, and the caller names no Kokkos.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)
foreach(variable Kokkos_ROOT Kokkos_DIR KokkosKernels_ROOT Trilinos_ROOT CMAKE_PREFIX_PATH)
  unset(ENV{${variable}})
endforeach()

set(mock ${work}/mock_trilinos)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/mock_trilinos DESTINATION ${work})
foreach(part CMakeLists.txt README.md CHANGELOG.md CONTRIBUTING.md cmake docs include src)
  file(COPY ${SOURCE_DIR}/${part} DESTINATION ${work}/nonzero)
endforeach()

set(nonzero ${CMAKE_COMMAND} -S nonzero --log-level=NOTICE -DCMAKE_INSTALL_LIBDIR=lib)
foreach(part TESTS BENCHMARK EXAMPLES MPI FORTRAN)
  list(APPEND nonzero -DNONZERO_BUILD_${part}=OFF)
endforeach()
set(user ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/trilinos_user)
