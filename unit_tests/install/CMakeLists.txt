# Tests of the build itself: what it finds and refuses, the scripts, and applications that take Nonzero in.

function(nonzero_add_script_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} ${ARGN}
                                -P ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS packaging SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

list(SUBLIST CMAKE_${NONZERO_KOKKOS_LANGUAGE}_ARCHITECTURES 0 1 architecture)
foreach(from package source)
  nonzero_add_script_test(Consumer.${from} consume.cmake -DFROM=${from} -DBINARY_DIR=${PROJECT_BINARY_DIR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DKOKKOS_DIR=${Kokkos_DIR} -DCMAKE_CPACK_COMMAND=${CMAKE_CPACK_COMMAND}
    -DLANGUAGE=${NONZERO_KOKKOS_LANGUAGE} -DARCHITECTURE=${architecture} -DTRILINOS=$<TARGET_EXISTS:nonzero_trilinos>
    -DMPI=$<$<TARGET_EXISTS:nonzero_mpi>:${MPI_CXX_COMPILER}> -DOPEN_MPI=${NONZERO_OPEN_MPI})
endforeach()
set_tests_properties(Consumer.source PROPERTIES COST 100)  # ctest starts the longest first

nonzero_add_script_test(Build.RefusesVersionsTooOldForCxx20 versions.cmake)
nonzero_add_script_test(Build.RefusesALapackWith64BitIntegers wide_lapack.cmake -DCOMPILER=${CMAKE_CXX_COMPILER})
nonzero_add_script_test(Build.UsesTheKokkosAndKernelsOfACurrentTrilinos current_trilinos.cmake)
nonzero_add_script_test(Build.UsesDebiansTrilinosOnlyWhenThereIsNoOtherKokkos debian_trilinos.cmake)
nonzero_add_script_test(Build.LeavesOutTheLibrariesOfAnotherMpi two_mpis.cmake)
nonzero_add_script_test(Build.TheDemoCompilesTheScalarsItNeedsAndLosesNone demo_scalars.cmake)

nonzero_add_script_test(Release.HasTheChangelogsVersionAndRefusesAnother release.cmake
  -DSOVERSION=$<TARGET_PROPERTY:nonzero,SOVERSION>)
if(TARGET nonzero-bench)
  add_test(NAME Release.TheBenchmarkPrintsTheVersion COMMAND nonzero-bench --version)
  set_tests_properties(Release.TheBenchmarkPrintsTheVersion PROPERTIES
    PASS_REGULAR_EXPRESSION "(^|\n)nonzero-bench ${PROJECT_VERSION}\n")
endif()
if(TARGET Nonzero::fortran)
  add_executable(print-version print_version.f90)
  nonzero_own_target(print-version)
  target_link_libraries(print-version PRIVATE Nonzero::fortran)
  add_test(NAME Release.FortranSeesTheVersion COMMAND print-version)
  set_tests_properties(Release.FortranSeesTheVersion PROPERTIES
    PASS_REGULAR_EXPRESSION "(^|\n)${PROJECT_VERSION} is ${PROJECT_VERSION}\n")
endif()
