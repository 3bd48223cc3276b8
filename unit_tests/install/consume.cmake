# Builds and runs consumer/ in a temporary folder. FROM is `package`, for find_package on CPack's package, unpacked and
# then moved; or `source`, for FetchContent and add_subdirectory.
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)

set(options -DCMAKE_CXX_COMPILER=${COMPILER})
if(LANGUAGE MATCHES "CUDA|HIP")
  list(APPEND options -DLANGUAGE=${LANGUAGE} -DCMAKE_${LANGUAGE}_ARCHITECTURES=${ARCHITECTURE})
endif()
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${work})

macro(consume how)
  run(${CMAKE_COMMAND} -S consumer -B build -DHOW=${how} ${options} ${ARGN})
  run(${CMAKE_COMMAND} --build build --parallel ${cores})
  run(build/consumer)
  expect("level 0: 4 rows.*y\\[0\\] = 6 ")
endmacro()

if(FROM STREQUAL "package")
  run(${CMAKE_CPACK_COMMAND} --config ${BINARY_DIR}/CPackConfig.cmake -B ${work})
  file(GLOB package ${work}/Nonzero-*.tar.gz)
  run(${CMAKE_COMMAND} -E tar xf ${package})
  string(REPLACE ".tar.gz" "" prefix ${package})
  file(RENAME ${prefix} ${work}/moved)
  list(APPEND options -DCMAKE_PREFIX_PATH=${work}/moved)
  if(MPI AND OPEN_MPI AND EXISTS /usr/bin/mpicxx.mpich AND NOT TRILINOS)
    run(${CMAKE_COMMAND} -S consumer -B other -DHOW=find_package ${options} -DMPI_CXX_COMPILER=/usr/bin/mpicxx.mpich)
    expect("Nonzero::mpi is left out: it was built with the MPI of ")
  endif()
  if(MPI)
    list(APPEND options -DMPI_CXX_COMPILER=${MPI})
  endif()
  consume(find_package)
  if(TRILINOS AND LANGUAGE STREQUAL "CXX")
    run(build/tpetra-consumer)
    expect("v\\[0\\] = 3 ")
  endif()
else()
  file(COPY ${SOURCE_DIR}/CMakeLists.txt ${SOURCE_DIR}/cmake ${SOURCE_DIR}/include ${SOURCE_DIR}/src DESTINATION ${work}/nonzero)
  run(git init --initial-branch main nonzero)
  run(git -C nonzero add .)
  run(git -C nonzero -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -m test)
  list(APPEND options -DKokkos_DIR=${KOKKOS_DIR} -DNONZERO_SCALARS=double -DNONZERO_BUILD_C=OFF)
  list(APPEND options -DCMAKE_CXX_FLAGS=-ffast-math)  # src/core/error.cpp fails if it reaches the library

  # One build has to be without the optional libraries.
  consume(FetchContent -DFROM=${work}/nonzero -DCMAKE_DISABLE_FIND_PACKAGE_KokkosKernels=ON -DNONZERO_USE_LAPACK=OFF)
  expect("GaussSeidel: it needs Kokkos Kernels.*Lobpcg: it needs LAPACK")

  # From the same folder into the same one, so that only what the optional libraries change is compiled again.
  file(REMOVE ${work}/build/CMakeCache.txt ${work}/build/consumer)
  consume(add_subdirectory -DFROM=${work}/build/_deps/nonzero-src)
endif()
file(REMOVE_RECURSE ${work})
