if(NOT "double" IN_LIST NONZERO_SCALARS)
  message(WARNING "The tests are skipped: they need double in NONZERO_SCALARS")
  return()
endif()
find_package(GTest 1.12 REQUIRED)
include(GoogleTest)

# Unoptimized, they compile in a third of the time. The library and the benchmark stay optimized.
set(CMAKE_CXX_FLAGS_RELEASE -DNDEBUG)
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_link_libraries(test_support INTERFACE GTest::gtest test_models)
target_compile_definitions(test_support INTERFACE $<$<BOOL:${NONZERO_KOKKOS_KERNELS}>:TEST_HAS_KOKKOS_KERNELS>)
add_library(test_models STATIC support/algebra.cpp support/model.cpp support/systems.cpp preconditioners/hard_systems.cpp)
nonzero_own_target(test_models)
target_include_directories(test_models PRIVATE .)

add_executable(nonzero-tests
  main.cpp
  assembly/assembler_test.cpp
  assembly/dirichlet_test.cpp
  assembly/dirichlet_sequences_test.cpp
  core/device_test.cpp
  core/linear_map_test.cpp
  core/operator_test.cpp
  formats/algebra_test.cpp
  formats/crs_matrix_test.cpp
  formats/formats_test.cpp
  gallery/gallery_test.cpp
  io/read_test.cpp
  io/write_test.cpp
  multiply/crs_subjects.cpp
  multiply/format_subjects.cpp
  multiply/huge_test.cpp
  multiply/multiply_test.cpp
  preconditioners/amg_test.cpp
  preconditioners/convergence_test.cpp
  preconditioners/ilu_test.cpp
  preconditioners/preconditioner_test.cpp
  preconditioners/saddle_point_test.cpp
  solvers/as_on_gpu_test.cpp
  solvers/cases_test.cpp
  solvers/columns_test.cpp
  solvers/lobpcg_test.cpp
  solvers/solver_test.cpp
  sparse/gpu_kernels_test.cpp
  tuning/candidates_test.cpp
  tuning/columns_test.cpp
  tuning/tuned_matrix_test.cpp
  tuning/tuned_subjects.cpp)
nonzero_own_target(nonzero-tests)
target_include_directories(nonzero-tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(nonzero-tests PRIVATE Nonzero::nonzero mesh test_support)

nonzero_add_host_sources(nonzero-tests tests_host core/footprint_test.cpp core/memory_test.cpp examples/mesh_test.cpp multiply/contract_test.cpp)
target_include_directories(tests_host PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(tests_host PRIVATE GTest::gtest)

if(TARGET Kokkos::kokkoskernels)
  target_sources(nonzero-tests PRIVATE interop/kokkos_kernels_test.cpp)
  target_link_libraries(nonzero-tests PRIVATE Kokkos::kokkoskernels)
endif()

if(TARGET poisson)
  add_dependencies(nonzero-tests poisson elasticity nonlinear_heat cavity bracket)
  target_sources(tests_host PRIVATE examples/real_meshes_test.cpp)
  nonzero_define_string(tests_host examples $<TARGET_FILE_DIR:poisson>)
endif()

if(TARGET nonzero-bench)
  find_package(nlohmann_json REQUIRED)
  target_sources(nonzero-tests PRIVATE bench/mesh_problem_test.cpp bench/problem_test.cpp)
  target_link_libraries(nonzero-tests PRIVATE bench)
  add_dependencies(nonzero-tests nonzero-bench)
  target_sources(tests_host PRIVATE bench/check_test.cpp bench/command_test.cpp)
  target_include_directories(tests_host PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests)
  target_link_libraries(tests_host PRIVATE nlohmann_json::nlohmann_json)
  string(REPLACE ";" " " scalars "${NONZERO_SCALARS}")
  nonzero_define_string(tests_host scalars "${scalars}")
  nonzero_define_string(tests_host bench $<TARGET_FILE:nonzero-bench>)
endif()

if(TARGET Nonzero::c)
  target_sources(nonzero-tests PRIVATE c/inside_kokkos_test.cpp)
  target_link_libraries(nonzero-tests PRIVATE Nonzero::c)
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

gtest_discover_tests(nonzero-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_subdirectory(compile)
add_subdirectory(install)
add_subdirectory(released)
