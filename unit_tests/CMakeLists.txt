if(NOT "double" IN_LIST NONZERO_SCALARS)
  message(WARNING "The tests are skipped: they need double in NONZERO_SCALARS")
  return()
endif()
find_package(GTest 1.12 REQUIRED)
include(GoogleTest)

# Unoptimized, they compile in a third of the time. The library and the benchmark stay optimized.
set(CMAKE_CXX_FLAGS_RELEASE -DNDEBUG)
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)
if(Kokkos_ARCH MATCHES "GFX1[0-9][0-9][0-9]|NAVI")
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -O1")  # without it, clang 19 emits an instruction that RDNA cards lack
endif()

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_link_libraries(test_support INTERFACE GTest::gtest test_models)
target_compile_definitions(test_support INTERFACE $<$<BOOL:${NONZERO_KOKKOS_KERNELS}>:TEST_HAS_KOKKOS_KERNELS>
  $<$<BOOL:${NONZERO_USE_CUDSS}>:TEST_HAS_CUDSS>
  $<$<BOOL:${NONZERO_DMUMPS_SEQUENTIAL}>:TEST_HAS_MUMPS> $<$<BOOL:${NONZERO_DMUMPS_PARALLEL}>:TEST_HAS_PARALLEL_MUMPS>)
file(GLOB models CONFIGURE_DEPENDS support/*.cpp preconditioners/hard_systems.cpp)
add_library(test_models STATIC ${models})
nonzero_own_target(test_models)
target_include_directories(test_models PRIVATE .)
nonzero_compile_as_one(NONZERO_JOIN_SOURCES test_models)

include(folders.cmake)

if(TARGET Nonzero::c)
  add_executable(c-test c/c_test.c)
  nonzero_own_target(c-test)
  set_target_properties(c-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_link_libraries(c-test PRIVATE Nonzero::c m)
  add_test(NAME C COMMAND c-test)
  add_test(NAME Consumer.bindings
    COMMAND ${CMAKE_COMMAND} -DBINARY_DIR=${PROJECT_BINARY_DIR} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
            -DC_COMPILER=${CMAKE_C_COMPILER} -DFORTRAN_COMPILER=$<$<TARGET_EXISTS:nonzero_fortran>:${CMAKE_Fortran_COMPILER}>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/install/bindings.cmake)
  set_tests_properties(Consumer.bindings PROPERTIES LABELS packaging)
else()
  nonzero_skip_test(C "NONZERO_BUILD_C is off")
endif()

if(TARGET Nonzero::fortran)
  add_executable(fortran-test fortran/fortran_test.f90)
  nonzero_own_target(fortran-test)
  target_link_libraries(fortran-test PRIVATE Nonzero::fortran)
  add_test(NAME Fortran COMMAND fortran-test)
  add_test(NAME Fortran.StopsAtAnErrorWithoutStat COMMAND fortran-test stop)
  set_tests_properties(Fortran.StopsAtAnErrorWithoutStat PROPERTIES
    PASS_REGULAR_EXPRESSION "offsets has 3 elements.*ERROR STOP")
else()
  nonzero_skip_test(Fortran "there is no Fortran compiler")
endif()

if(TARGET Nonzero::mpi AND TARGET Nonzero::c)
  add_subdirectory(mpi)
else()
  nonzero_skip_test(Mpi "it needs MPI and the C interface")
endif()

if(NONZERO_BUILD_PETSC)
  add_subdirectory(petsc)
else()
  nonzero_skip_test(Petsc "the plugin needs ${NONZERO_WITHOUT_PETSC}")
endif()

if(TARGET Nonzero::trilinos)
  nonzero_find_in_trilinos(Stratimikos)
endif()
if(TARGET Nonzero::trilinos AND Stratimikos_FOUND AND ThyraTpetraAdapters_FOUND)
  add_subdirectory(trilinos)
else()
  nonzero_skip_test(Trilinos "it needs the Kokkos of a Trilinos with Tpetra, Belos and Stratimikos, as the preset debian has")
endif()

add_subdirectory(compile)
add_subdirectory(install)
add_subdirectory(stored/benchmark)
