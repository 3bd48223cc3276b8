# Programs, choice strings and files of a release, which every later one must still take. Nothing in the release's
# folder may be edited; only this file, which says how to build and run it, follows the project.
set(release ${CMAKE_CURRENT_SOURCE_DIR}/f535067)
set(programs ${release}/programs)

add_test(NAME Released.IsUnedited
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${release}
          -DLIST_SUM=a0e21960d709d8510b31d970466d664f66fbd1e29a96bc2fb72be1b4af38d3f6
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check_sums.cmake)

set(has_float 0)
if("float" IN_LIST NONZERO_SCALARS)
  set(has_float 1)
endif()

# A header rather than definitions, whose quotes Kokkos' launcher would strip.
file(GENERATE OUTPUT released_build.h CONTENT "#define RELEASED_FOLDER \"${release}\"
#define RELEASED_HAS_FLOAT ${has_float}
#define RELEASED_HAS_KOKKOS_KERNELS $<BOOL:${NONZERO_KOKKOS_KERNELS}>
")

function(nonzero_add_released_program name library)
  add_executable(${name} ${ARGN})
  nonzero_own_target(${name})
  target_link_libraries(${name} PRIVATE ${library})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
endfunction()

nonzero_add_released_program(released-tests "Nonzero::nonzero;GTest::gtest" ${programs}/main.cpp
  ${programs}/assembly.cpp ${programs}/files.cpp ${programs}/matrices.cpp ${programs}/solving.cpp)
if(TARGET Kokkos::kokkoskernels)
  target_sources(released-tests PRIVATE ${programs}/kokkos_kernels.cpp)
  target_link_libraries(released-tests PRIVATE Kokkos::kokkoskernels)
else()
  nonzero_skip_test(Released.KokkosKernels "Kokkos Kernels is absent")
endif()
gtest_discover_tests(released-tests TEST_PREFIX Released. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

if(TARGET Nonzero::c)
  nonzero_add_released_program(released-c Nonzero::c ${programs}/c.c)
  add_test(NAME Released.C COMMAND released-c)
else()
  nonzero_skip_test(Released.C "NONZERO_BUILD_C is off")
endif()

if(TARGET Nonzero::fortran)
  nonzero_add_released_program(released-fortran Nonzero::fortran ${programs}/fortran.f90)
  add_test(NAME Released.Fortran COMMAND released-fortran ${release}/files ${has_float})
else()
  nonzero_skip_test(Released.Fortran "there is no Fortran compiler")
endif()

if(TARGET Nonzero::mpi)
  nonzero_add_released_program(released-mpi "Nonzero::mpi;GTest::gtest" ${programs}/ranks.cpp)
  nonzero_add_mpi_test(Released.Mpi 3 $<TARGET_FILE:released-mpi>)
  if(TARGET Nonzero::c)
    find_package(MPI QUIET COMPONENTS C)
  endif()
  if(TARGET Nonzero::fortran)
    find_package(MPI QUIET COMPONENTS Fortran)
  endif()
else()
  nonzero_skip_test(Released.Mpi "it needs MPI")
endif()

if(TARGET released-mpi AND TARGET released-c AND TARGET MPI::MPI_C)
  nonzero_add_released_program(released-mpi-c "Nonzero::c;MPI::MPI_C" ${programs}/c_ranks.c)
  nonzero_add_mpi_test(Released.Mpi.C 3 $<TARGET_FILE:released-mpi-c>)
else()
  nonzero_skip_test(Released.Mpi.C "it needs MPI and the C interface")
endif()

if(TARGET released-mpi AND TARGET released-fortran AND MPI_Fortran_HAVE_F90_MODULE)
  nonzero_add_released_program(released-mpi-fortran "Nonzero::fortran;MPI::MPI_Fortran" ${programs}/fortran_ranks.f90)
  nonzero_add_mpi_test(Released.Mpi.Fortran 3 $<TARGET_FILE:released-mpi-fortran>)
else()
  nonzero_skip_test(Released.Mpi.Fortran "it needs a Fortran compiler, and MPI with a module for it")
endif()

# Further arguments start the benchmark.
function(nonzero_add_released_command name)
  set(bench ${ARGN} $<TARGET_FILE:nonzero-bench>)
  add_test(NAME Released.bench.${name}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DBENCH=${bench}" -DOUT=${CMAKE_CURRENT_BINARY_DIR}/${name}
            -P ${release}/benchmark/compare.cmake)
endfunction()

if(NOT TARGET nonzero-bench)
  nonzero_skip_test(Released.bench "NONZERO_BUILD_BENCHMARK is off")
  return()
endif()
foreach(name spmv problems peers solve)
  nonzero_add_released_command(${name})
endforeach()
foreach(name single amg)
  if(has_float)
    nonzero_add_released_command(${name})
  else()
    nonzero_skip_test(Released.bench.${name} "NONZERO_SCALARS leaves out float")
  endif()
endforeach()
if(TARGET Nonzero::mpi)
  nonzero_add_released_command(ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})
  get_test_property(Released.Mpi ENVIRONMENT environment)
  set_tests_properties(Released.bench.ranks PROPERTIES ENVIRONMENT "${environment}" PROCESSORS 3 TIMEOUT 600)
else()
  nonzero_skip_test(Released.bench.ranks "it needs MPI")
endif()
