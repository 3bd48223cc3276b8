# Tests of the build itself: what it finds and refuses, the scripts, and applications that take Nonzero in.

function(nonzero_add_script_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} ${ARGN}
                                -P ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS packaging SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

list(SUBLIST CMAKE_${NONZERO_KOKKOS_LANGUAGE}_ARCHITECTURES 0 1 architecture)
foreach(how find_package add_subdirectory FetchContent)
  nonzero_add_script_test(Consumer.${how} consume.cmake -DHOW=${how} -DBINARY_DIR=${PROJECT_BINARY_DIR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DKOKKOS_DIR=${Kokkos_DIR} -DCMAKE_CPACK_COMMAND=${CMAKE_CPACK_COMMAND}
    -DLANGUAGE=${NONZERO_KOKKOS_LANGUAGE} -DARCHITECTURE=${architecture})
endforeach()

nonzero_add_script_test(Build.RefusesVersionsTooOldForCxx20 versions.cmake)
nonzero_add_script_test(Build.UsesTheKokkosAndKernelsOfACurrentTrilinos current_trilinos.cmake)
nonzero_add_script_test(Build.UsesDebiansTrilinosOnlyWhenThereIsNoOtherKokkos debian_trilinos.cmake)
nonzero_add_script_test(Build.TheDemoCompilesTheScalarsItNeedsAndLosesNone demo_scalars.cmake)

# The part of nonzero-tests that calls Kokkos Kernels, for a quick look at another version of it.
file(GLOB sources CONFIGURE_DEPENDS ../preconditioners/*_test.cpp)
add_executable(preconditioner-tests EXCLUDE_FROM_ALL ../main.cpp ${sources})
nonzero_own_target(preconditioner-tests)
set_target_properties(preconditioner-tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy has seen these
target_include_directories(preconditioner-tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(preconditioner-tests PRIVATE Nonzero::nonzero mesh test_support)
