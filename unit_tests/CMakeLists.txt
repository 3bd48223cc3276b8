if(NOT "double" IN_LIST NONZERO_SCALARS)
  message(WARNING "The tests are skipped: they need double in NONZERO_SCALARS")
  return()
endif()
find_package(GTest 1.12 REQUIRED)
include(GoogleTest)

# Unoptimized, they compile in a third of the time. The library and the benchmark stay optimized.
set(CMAKE_CXX_FLAGS_RELEASE -DNDEBUG)

add_executable(nonzero-tests
  main.cpp
  assembly/assembler_test.cpp
  assembly/dirichlet_test.cpp
  core/operator_test.cpp
  formats/crs_matrix_test.cpp
  formats/formats_test.cpp
  gallery/gallery_test.cpp
  io/read_test.cpp
  io/write_test.cpp
  multiply/crs_subjects.cpp
  multiply/format_subjects.cpp
  multiply/huge_test.cpp
  multiply/multiply_test.cpp
  preconditioners/preconditioner_test.cpp
  solvers/cases_test.cpp
  solvers/solver_test.cpp
  tuning/candidates_test.cpp
  tuning/tuned_matrix_test.cpp
  tuning/tuned_subjects.cpp)
nonzero_own_target(nonzero-tests)
target_include_directories(nonzero-tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(nonzero-tests PRIVATE Nonzero::nonzero mesh GTest::gtest)

nonzero_add_host_sources(nonzero-tests tests_host core/memory_test.cpp examples/mesh_test.cpp multiply/contract_test.cpp
  support/model.cpp)
target_include_directories(tests_host PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(tests_host PRIVATE GTest::gtest)

if(TARGET Kokkos::kokkoskernels)
  target_sources(nonzero-tests PRIVATE interop/kokkos_kernels_test.cpp)
  target_link_libraries(nonzero-tests PRIVATE Kokkos::kokkoskernels)
  target_compile_definitions(nonzero-tests PRIVATE TEST_HAS_KOKKOS_KERNELS)
endif()

if(TARGET poisson)
  add_dependencies(nonzero-tests poisson elasticity nonlinear_heat)
  target_sources(tests_host PRIVATE examples/real_meshes_test.cpp)
  set_source_files_properties(examples/real_meshes_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "NONZERO_EXAMPLES=\"$<TARGET_FILE_DIR:poisson>\"")
endif()

if(TARGET nonzero-bench)
  find_package(nlohmann_json REQUIRED)
  target_sources(nonzero-tests PRIVATE bench/problem_test.cpp)
  target_link_libraries(nonzero-tests PRIVATE bench)
  add_dependencies(nonzero-tests nonzero-bench)
  target_sources(tests_host PRIVATE bench/check_test.cpp bench/command_test.cpp)
  target_include_directories(tests_host PRIVATE ${PROJECT_SOURCE_DIR}/perf_tests)
  target_link_libraries(tests_host PRIVATE nlohmann_json::nlohmann_json)
  string(REPLACE ";" " " scalars "${NONZERO_SCALARS}")
  set_source_files_properties(bench/command_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "NONZERO_BENCH=\"$<TARGET_FILE:nonzero-bench>\";NONZERO_SCALARS=\"${scalars}\"")
endif()

gtest_discover_tests(nonzero-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

foreach(how find_package add_subdirectory FetchContent)
  add_test(NAME Consumer.${how}
    COMMAND ${CMAKE_COMMAND} -DHOW=${how} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBINARY_DIR=${PROJECT_BINARY_DIR}
            -DCOMPILER=${CMAKE_CXX_COMPILER} -DKOKKOS_DIR=${Kokkos_DIR} -DCMAKE_CPACK_COMMAND=${CMAKE_CPACK_COMMAND}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/install/consume.cmake)
  set_tests_properties(Consumer.${how} PROPERTIES LABELS packaging)
endforeach()
